"""What the window needs from the system. Set-up reads this before anything is installed."""

DEBIAN_PACKAGES = (
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl-mesa0",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libgl1-mesa-dri",
    "libglib2.0-0",
    "libglx-mesa0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-glx0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxkbcommon-x11-0",
)
INSTALL_ADVICE = (
    "On Debian or Ubuntu, this installs what it needs:\n"
    f"  sudo apt-get install {' '.join(DEBIAN_PACKAGES)}"
)

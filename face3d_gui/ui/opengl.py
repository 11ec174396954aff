"""Whether 3D views can be drawn. VTK would crash without OpenGL 3.2, and says that it wouldn't."""

from functools import cache

from PySide6.QtGui import QOpenGLContext, QSurfaceFormat

NO_OPENGL = (
    "3D views need OpenGL 3.2, which this system doesn't offer, so faces are shown flat. "
    "Update the graphics driver; on Debian or Ubuntu, install libgl1, libglx-mesa0 and "
    "libgl1-mesa-dri."
)


@cache
def available() -> bool:
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 2)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    context = QOpenGLContext()
    context.setFormat(wanted)
    if not context.create() or context.isOpenGLES():
        return False
    return (context.format().majorVersion(), context.format().minorVersion()) >= (3, 2)

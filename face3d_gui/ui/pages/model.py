"""The Model page."""

from face3d_gui.ui.pages.page import Page
from face3d_gui.ui.session import Session


class ModelPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Model")

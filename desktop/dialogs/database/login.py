"""The boxes that say where a database is, and who is asking."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from desktop.dialogs.files import DATABASES, ask_which_file
from desktop.widgets.buttons import button
from desktop.widgets.inputs import Choice, text_box
from desktop.widgets.layout import Panel, column, panel, row
from desktop.widgets.text import Label
from dtengine.data.database import passwords
from dtengine.data.database.address import SYSTEMS, Address, is_url, parse_url
from dtengine.errors import DataError

_FILE, _URL = "file", "url"
_KINDS = {
    **{name: each.title for name, each in SYSTEMS.items() if each.port},
    _FILE: "SQLite or DuckDB file",
    _URL: "URL",
}


class Login(Panel):
    submitted = Signal()
    edited = Signal()
    """It now says another database."""

    def __init__(self) -> None:
        super().__init__()
        self.kind = Choice("The kind of database. A URL can also have options, such as sslmode.", _KINDS, 15)
        self.server = text_box("Its name or address. Add :port if that is not the usual one.", "localhost")
        self.database = text_box("The database's name on the server")
        self.user = text_box("Your name there. With none, SQL Server takes your Windows account.")
        self.file = text_box("The path of the database's file")
        self.url = text_box(
            "In SQLAlchemy's form", "postgresql://user@host:5432/database?sslmode=verify-full"
        )
        self.password = text_box("It is never put in a project, a log or an export")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.browse = button("Browse…", "Choose the file", self._browse)
        self.connect_button = button("Connect", "List the tables. Nothing is changed.", self.submitted.emit)
        self.remember = QCheckBox("Remember the password")
        self.remember.setToolTip("Keep it in the system's keyring")
        self.remember.hide()
        self._lay_out()
        self.kind.chosen.connect(self._show_boxes)
        self.kind.chosen.connect(self.edited)
        for box in (self.server, self.database, self.user, self.file, self.url):
            box.textEdited.connect(self.edited)
        for box in self._fields:
            box.returnPressed.connect(self.submitted)
        self._show_boxes()

    def address(self) -> Address:
        """Hands any password over to be held, and leaves none on show."""
        if self.kind.value == _FILE:
            return parse_url(self.file.text().strip().strip('"'))[0]
        if self.kind.value == _URL or is_url(self.server.text()):
            pasted = self.url if self.kind.value == _URL else self.server
            address = parse_url(passwords.without_secrets(pasted.text()))[0]
            self.show_address(address, as_url=self.kind.value == _URL)
        else:
            # SQL Server's own tools write host,port.
            server = self.server.text().strip().replace(",", ":") or "localhost"
            if set(server) & set("@/?"):
                raise DataError("Under Server, give only its name, with :port if that is not the usual one.")
            address = parse_url(f"{self.kind.value}://{server}")[0]
            address = replace(address, database=self.database.text().strip(), user=self.user.text().strip())
        if self.password.text():
            passwords.hold(address, {"password": self.password.text()})
        return address

    def show_address(self, address: Address, as_url: bool = False) -> None:
        is_plain = address.system and not (address.options or as_url)
        self.kind.set_value((_FILE if address.is_file else address.system_name) if is_plain else _URL)
        self.url.setText(str(address))
        if address.is_file:
            self.file.setText(str(Path(address.database)))
        else:
            self.server.setText(f"{address.host}:{address.port}" if address.port else address.host)
            self.database.setText(address.database)
            self.user.setText(address.user)
        self._show_boxes()

    def _lay_out(self) -> None:
        boxes = {
            self.server: ("Server", 4),
            self.database: ("Database", 3),
            self.user: ("User", 3),
            self.file: ("File", 10),
            self.url: ("URL", 10),
            self.password: ("Password", 3),
        }
        self._fields = {box: _captioned(caption, box) for box, (caption, _) in boxes.items()}
        self._browsing = _captioned("", self.browse)
        line = row(_captioned("Kind", self.kind))
        for box, (_, share) in boxes.items():
            line.addWidget(self._fields[box], share)
        line.addWidget(self._browsing)
        line.addWidget(_captioned("", self.connect_button))
        self.setLayout(line)

    def _show_boxes(self) -> None:
        usual = (self.server, self.database, self.user, self.password)
        shown = {_FILE: (self.file,), _URL: (self.url, self.password)}.get(str(self.kind.value), usual)
        for box, field in self._fields.items():
            field.setVisible(box in shown)
        self._browsing.setVisible(self.file in shown)

    def _browse(self) -> None:
        if path := ask_which_file(self, "Choose the database", None, DATABASES):
            self.file.setText(str(path))
            self.edited.emit()
            self.submitted.emit()


def _captioned(caption: str, control: QWidget) -> Panel:
    if caption:
        control.setAccessibleName(caption)
    return panel(column(Label(caption, "small"), control, spacing=3))

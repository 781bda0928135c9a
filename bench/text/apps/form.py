"""Shows the strings of $STRINGS in GTK 3 or Qt, as the first argument selects. See ../screens.ts for the format."""
import os
import sys

menus, labels, buttons, checks, entries, *rows = [line.split("\t") for line in os.environ["STRINGS"].split("\n")]
is_dark = os.environ["THEME"] == "dark"
ICON_NAMES = ["document-save", "edit-delete", "go-next", "view-refresh"]


def show_gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    Gtk.Settings.get_default().props.gtk_application_prefer_dark_theme = is_dark
    window = Gtk.Window(title="Form", default_width=700)
    column = Gtk.Box(orientation="vertical", spacing=6, margin=8)
    menu_bar = Gtk.MenuBar()
    for text in menus:
        menu_bar.add(Gtk.MenuItem(label=text))
    column.add(menu_bar)
    for text in labels:
        column.add(Gtk.Label(label=text, xalign=0))
    for widgets in (
        [
            Gtk.Button(label=text, image=Gtk.Image(icon_name=icon_name), always_show_image=True)
            for text, icon_name in zip(buttons, ICON_NAMES)
        ],
        [Gtk.CheckButton(label=text, active=index % 2) for index, text in enumerate(checks)],
        [Gtk.Entry(text=text) for text in entries],
    ):
        box = Gtk.Box(spacing=6)
        for widget in widgets:
            box.add(widget)
        column.add(box)
    store = Gtk.ListStore(*[str] * len(rows[0]))
    for row in rows[1:]:
        store.append(row)
    table = Gtk.TreeView(model=store, enable_grid_lines="both")
    for index, text in enumerate(rows[0]):
        table.append_column(Gtk.TreeViewColumn(text, Gtk.CellRendererText(), text=index))
    table.get_selection().select_path(1)
    column.add(table)
    window.add(column)
    window.show_all()
    box.get_children()[0].grab_focus()
    Gtk.main()


def show_qt():
    from PyQt5 import QtGui, QtWidgets

    app = QtWidgets.QApplication([])
    if is_dark:
        app.setPalette(QtGui.QPalette(QtGui.QColor("#353535")))
    window = QtWidgets.QWidget(windowTitle="Form", minimumWidth=700)
    column = QtWidgets.QVBoxLayout(window)
    menu_bar = QtWidgets.QMenuBar()
    for text in menus:
        menu_bar.addMenu("&" + text)
    column.setMenuBar(menu_bar)
    for text in labels:
        column.addWidget(QtWidgets.QLabel(text))
    for widgets in (
        [QtWidgets.QPushButton(QtGui.QIcon.fromTheme(name), text) for text, name in zip(buttons, ICON_NAMES)],
        [QtWidgets.QCheckBox(text, checked=bool(index % 2)) for index, text in enumerate(checks)],
        [QtWidgets.QLineEdit(text) for text in entries],
    ):
        box = QtWidgets.QHBoxLayout()
        for widget in widgets:
            box.addWidget(widget)
        column.addLayout(box)
    table = QtWidgets.QTableWidget(len(rows) - 1, len(rows[0]), minimumHeight=240)
    table.setHorizontalHeaderLabels(rows[0])
    for row_index, row in enumerate(rows[1:]):
        for index, text in enumerate(row):
            table.setItem(row_index, index, QtWidgets.QTableWidgetItem(text))
    table.resizeColumnsToContents()
    table.selectRow(1)
    column.addWidget(table)
    window.show()
    widgets[0].setFocus()
    app.exec()


{"gtk": show_gtk, "qt": show_qt}[sys.argv[1]]()

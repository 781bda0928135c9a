from PyQt5.QtCore import QEvent, QObject, QSocketNotifier
from PyQt5.QtWidgets import QApplication, QCheckBox, QLabel, QLineEdit, QMessageBox, QPushButton, QWidget

from wire import Reader, pause, send

app = QApplication(["invoice"])
window, reader = QWidget(), Reader()
made, mistypes = {"window": window}, {}


class Spy(QObject):
    def eventFilter(self, target, event):
        # Each input passes here once for its window, and then for every widget that is offered it.
        if event.type() == QEvent.KeyPress:
            if target.isWindowType():
                send("key", event.key())
            elif (target, event.text()) in mistypes:
                target.insert(mistypes[target, event.text()])
                return True
        elif event.type() == QEvent.MouseButtonPress and target.isWindowType():
            send("click", event.x(), event.y())
        return False


def make(w):
    kinds = {"label": QLabel, "entry": QLineEdit, "button": QPushButton, "check": QCheckBox, "dialog": QMessageBox}
    widget = kinds[w["kind"]](window)
    if w["kind"] == "entry":
        widget.textChanged.connect(lambda text: send("text", w["id"], text))
        # Left to Qt, this would depend on whether the entry or the window's activation came first.
        if w["id"] == "customer":
            widget.setFocus()
        if w["from"]:
            mistypes[widget, w["from"]] = w["to"]
    elif w["kind"] in ("button", "check"):
        widget.clicked.connect(lambda: send("press", w["id"]))
    return widget


def update(w):
    if w["kind"] == "hang":
        return pause(w["ms"] / 1000)
    if w["id"] not in made:
        made[w["id"]] = make(w)
    widget = made[w["id"]]
    widget.setObjectName("self")
    widget.setStyleSheet(f"#self {{ color: {w['fg']}; background: {w['bg']}; font-size: {w['size']}px }}")
    widget.move(w["x"], w["y"])
    widget.resize(w["w"], w["h"])
    widget.setToolTip(w["tip"])
    if widget is window:
        window.setWindowTitle(w["text"])
    elif w["kind"] != "entry":
        widget.setText(w["text"])
    widget.setVisible(w["w"] > 0)


spy, notifier = Spy(), QSocketNotifier(0, QSocketNotifier.Read)
app.installEventFilter(spy)
notifier.activated.connect(lambda: [update(w) for w in reader.widgets()])
send("ready")
app.exec()

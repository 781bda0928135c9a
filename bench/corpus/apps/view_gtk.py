import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk

from wire import Reader, pause, send

window, board, reader = Gtk.Window(), Gtk.Fixed(), Reader()
window.add(board)
made = {}


def spy(event):
    if event.type == Gdk.EventType.KEY_PRESS:
        send("key", Gdk.keyval_name(event.keyval))
    elif event.type == Gdk.EventType.BUTTON_PRESS:
        _, x, y = window.get_window().get_origin()
        send("click", int(event.x_root - x), int(event.y_root - y))
    Gtk.main_do_event(event)


def mistype(entry, event, w):
    if w["from"] and event.string == w["from"]:
        entry.emit("insert-at-cursor", w["to"])
        return True


def make(w):
    if w["kind"] == "window":
        return window
    if w["kind"] == "dialog":
        return Gtk.MessageDialog(transient_for=window, buttons=Gtk.ButtonsType.OK)
    if w["kind"] == "entry":
        widget = Gtk.Entry(width_chars=1)
        widget.connect("changed", lambda entry: send("text", w["id"], entry.get_text()))
        widget.connect("key-press-event", mistype, w)
    elif w["kind"] == "label":
        widget = Gtk.Label(xalign=0)
    else:
        widget = Gtk.Button() if w["kind"] == "button" else Gtk.CheckButton()
        widget.connect("clicked", lambda _: send("press", w["id"]))
    board.put(widget, 0, 0)
    return widget


def update(w):
    if w["kind"] == "hang":
        return pause(w["ms"] / 1000)
    if w["id"] not in made:
        made[w["id"]] = widget, style = make(w), Gtk.CssProvider()
        widget.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_APPLICATION)
    widget, style = made[w["id"]]
    style.load_from_data(f"* {{ color: {w['fg']}; background: {w['bg']}; font-size: {w['size']}px }}".encode())
    widget.set_size_request(w["w"], w["h"])
    widget.set_tooltip_text(w["tip"] or None)
    if w["kind"] in ("window", "dialog"):
        widget.set_property("title" if widget is window else "text", w["text"])
        widget.move(w["x"], w["y"])
    else:
        board.move(widget, w["x"], w["y"])
        if w["kind"] != "entry":
            widget.set_label(w["text"])
    widget.set_visible(w["w"] > 0)


def receive(*_):
    for w in reader.widgets():
        update(w)
    return True


board.show()
Gdk.event_handler_set(spy)
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, receive)
send("ready")
Gtk.main()

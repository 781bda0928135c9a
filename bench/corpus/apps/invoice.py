"""An invoice form, drawn by any of five toolkits: invoice.py gtk|qt|tk|chromium|terminal

INVOICE_FEATURE  something restless that the form has: caret, spinner, progress, syncing, fade, tooltip, toast, clock, ids
INVOICE_ID       the number that the `ids` feature shows in the banner
INVOICE_BUSY_MS  how long the spinner or the progress bar lasts
INVOICE_BLANK_MS how long the window stays blank at the start
INVOICE_LAG      JSON: how many ms the app hangs, by the number of the click that sets it off
INVOICE_CHANGE   JSON: a fault or a redesign (see `Change` in ../changes.ts)
INVOICE_STYLES   a JSON file of widget styles, which the form polls and applies
APP_LOG          a file that gets a line for each key and click, and `changed` once the change shows
"""

import json
import os
import sched
import select
import signal
import subprocess
import sys
import time

from wire import Reader, pause, send

HERE = os.path.dirname(os.path.abspath(__file__))
FEATURE = os.environ.get("INVOICE_FEATURE", "")
BUSY = int(os.environ.get("INVOICE_BUSY_MS", 2000)) / 1000
LAG = json.loads(os.environ.get("INVOICE_LAG", "{}"))
CHANGE = json.loads(os.environ.get("INVOICE_CHANGE", "{}"))
LOG = os.open(os.environ.get("APP_LOG", os.devnull), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
DEFAULTS = {"kind": "label", "text": "", "fg": "#1f2937", "bg": "", "size": 14, "tip": "", "from": "", "to": ""}

with open(f"{HERE}/layout.json") as file:
    layout = json.load(file)
toolkit = sys.argv[1]
command = ["wish", f"{HERE}/view_tk.tcl"] if toolkit == "tk" else [sys.executable, "-B", f"{HERE}/view_{toolkit}.py"]
view = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
timers = sched.scheduler(time.monotonic, pause)
values = {"customer": "", "units": "", "note": "", "code": "", "express": False}
drawn, overrides, clicks, blank = {}, {}, 0, True


def later(seconds, action, *args, **keywords):
    timers.enter(seconds, 0, action, args, keywords)


def tell(widget):
    send(*(field for pair in widget.items() for field in pair), to=view.stdin.fileno())


def draw():
    """Sends the widgets that differ from what the view has. One of no width is hidden."""
    paper = {**layout["window"], **overrides.get("window", {})}["bg"]
    for name in ["window"] if blank else layout:
        widget = {"id": name, **DEFAULTS, **layout[name], **overrides.get(name, {})}
        widget["bg"] = widget["bg"] or paper
        if widget.pop("hidden", False):
            widget["w"] = 0
        if drawn.get(name) != widget:
            drawn[name] = widget
            tell(widget)


def show(name, **properties):
    layout[name].update(hidden=False, **properties)


def hide(name):
    layout[name]["hidden"] = True


def animate(name, period, frame, count=float("inf"), then=None, index=0):
    if index >= count:
        return then and then()
    show(name, **frame(index))
    later(period, animate, name, period, frame, count, then, index + 1)


def reach(milestone):
    if CHANGE.get("on") != milestone:
        return
    del CHANGE["on"]
    if "after" in CHANGE:
        later(CHANGE["after"] / 1000, apply_change)
    else:
        apply_change()


def apply_change():
    send("changed", to=LOG)
    if CHANGE.get("crash"):
        view.terminate()
        os.kill(os.getpid(), signal.SIGKILL)
    overrides.update(CHANGE.get("set", {}))
    if "duration" in CHANGE:
        later(CHANGE["duration"] / 1000, overrides.clear)


def total():
    return int(values["units"] or 0) * 12


def spin(index):
    return {"text": "◐◓◑◒"[index % 4]}


def calculated():
    if FEATURE == "spinner":
        hide("spinner")
    if FEATURE == "toast":
        show("toast", text="Prices are up to date")
        later(2, hide, "toast")
    show("total", text=f"Total {total():.2f}")
    reach("calculated")


def saved():
    with open(os.path.expanduser("~/invoice.json"), "w") as file:
        json.dump({**values, "total": total()}, file)
    hide("progress")
    show("banner", text="Saved invoice 1042")
    if FEATURE == "ids":
        show("banner", text=f"Saved INV-{os.environ.get('INVOICE_ID', '1042')} for 108.00")
    if FEATURE == "fade":
        animate("banner", 0.03, lambda i: {"bg": f"#{250 - 2 * i:02x}fce7"}, 16)
    reach("saved")


def press(name):
    reach(f"pressed {name}")
    if name == CHANGE.get("dead"):
        return
    if name == "express":
        values["express"] = not values["express"]
        # A dialog takes a moment to open, and the form goes on only once it has.
        opening = 0.5 if "dialog" in overrides else 0
        later(opening, show, "shipping", text="Ships today" if values["express"] else "")
    elif name == "calculate" and FEATURE == "spinner":
        animate("spinner", 0.08, spin, BUSY / 0.08, calculated)
    elif name == "calculate":
        calculated()
    elif name == "save" and FEATURE == "progress":
        animate("progress", BUSY / 40, lambda i: {"w": 10 * (i + 1)}, 40, saved)
    elif name == "save":
        saved()
    elif name == "discard":
        show("banner", text="Discarded")


def click(x, y):
    global clicks
    hits = (w["id"] for w in drawn.values() if w["kind"] in ("entry", "button", "check")
            and 0 <= x - w["x"] < w["w"] and 0 <= y - w["y"] < w["h"])
    send("click", next(hits, "nothing"), to=LOG)
    clicks += 1
    if str(clicks) in LAG:
        tell({"id": "hang", "kind": "hang", "ms": LAG[str(clicks)]})
        # The form's timers hang with its view, as in one process. Or a toast could expire without being drawn.
        pause(LAG[str(clicks)] / 1000)


def start():
    global blank
    blank = False
    if "key" in CHANGE:
        layout[CHANGE["key"].pop("in")].update(CHANGE["key"])
    if FEATURE == "caret":
        animate("caret", 0.53, lambda i: {"bg": "" if i % 2 else "#000000"})
    elif FEATURE == "syncing":
        animate("spinner", 0.08, spin)
    elif FEATURE in ("clock", "ids"):
        animate("clock", 1, lambda _: {"text": time.strftime("%d %b %H:%M:%S")})
    elif FEATURE == "tooltip":
        for name in ("customer", "note", "code", "express", "calculate", "save"):
            show(name, tip=f"Help on {name}")
    reach("start")


def poll_styles(path):
    overrides.clear()
    with open(os.path.expanduser(path)) as file:
        overrides.update(json.load(file))
    later(0.05, poll_styles, path)


def handle(event, name="", value=""):
    if event == "ready":
        later(int(os.environ.get("INVOICE_BLANK_MS", 0)) / 1000, start)
    elif event == "key":
        send("key", name, to=LOG)
    elif event == "click":
        click(int(name), int(value))
    elif event == "press":
        press(name)
    elif event == "text":
        values[name] = value
        reach(f"typed {value}")


if CHANGE.get("on") == "start":
    overrides.update(CHANGE.get("set", {}))
if "INVOICE_STYLES" in os.environ:
    poll_styles(os.environ["INVOICE_STYLES"])
events = Reader(view.stdout.fileno())
while True:
    idle = timers.run(blocking=False)
    draw()
    if select.select([events.fd], [], [], idle)[0]:
        for line in events.lines():
            handle(*line)

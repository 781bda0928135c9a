"""Draws the form in xterm, with mouse reports. This file runs twice: outside the terminal, then inside it."""

import os
import re
import select
import subprocess
import sys
import tty

from wire import Reader, pause, send

CELL_W, CELL_H = 8, 17

if len(sys.argv) == 1:
    w = next(Reader().widgets())
    geometry = f"{w['w'] // CELL_W}x{w['h'] // CELL_H}+{w['x']}+{w['y']}"
    options = ["-fa", "DejaVu Sans Mono", "-fs", "10", "-b", "0", "-bg", w["bg"], "-T", w["text"], "-geometry", geometry]
    sys.exit(subprocess.call(["xterm", *options, "-u8", "-e", sys.executable, "-B", __file__, str(os.getpid())]))

reader = Reader(os.open(f"/proc/{sys.argv[1]}/fd/0", os.O_RDONLY))
out = os.open(f"/proc/{sys.argv[1]}/fd/1", os.O_WRONLY)
widgets, typed, checked, painted = {}, {}, set(), {}
focus = None


def cells(w):
    rows = range(round(w["y"] / CELL_H), round((w["y"] + w["h"]) / CELL_H))
    return rows, range(w["x"] // CELL_W, -(-(w["x"] + w["w"]) // CELL_W) if w["w"] else 0)


def colour(code, value):
    return f"\x1b[{code};2;{';'.join(str(byte) for byte in bytes.fromhex(value[1:]))}m"


def paint():
    global painted
    screen, cursor = {}, "\x1b[?25l"
    for name, w in widgets.items():
        rows, columns = cells({**w, "x": 420} if w["kind"] == "dialog" else w)
        text = {
            "entry": typed.get(name, "").ljust(len(columns), "_"),
            "button": w["text"].center(len(columns)),
            "check": f"[{'x' if name in checked else ' '}] {w['text']}",
        }.get(w["kind"], w["text"])
        for row in rows:
            for column, letter in zip(columns, (text if row == rows[0] else "").ljust(len(columns))):
                screen[row, column] = colour(38, w["fg"]) + colour(48, w["bg"]) + letter
        if name == focus:
            cursor = f"\x1b[{rows[0] + 1};{columns[0] + len(typed.get(name, '')) + 1}H\x1b[?25h"
    stale = (place for place in painted.keys() | screen.keys() if painted.get(place) != screen.get(place))
    updates = "".join(f"\x1b[{r + 1};{c + 1}H" + screen.get((r, c), "\x1b[m ") for r, c in sorted(stale))
    sys.stdout.buffer.write((updates + "\x1b[m" + cursor).encode())
    sys.stdout.flush()
    painted = screen


def click(column, row):
    global focus
    send("click", column * CELL_W + CELL_W // 2, row * CELL_H + CELL_H // 2, to=out)
    for name, w in widgets.items():
        rows, columns = cells(w)
        if row in rows and column in columns and w["kind"] in ("entry", "button", "check"):
            focus = name if w["kind"] == "entry" else None
            if not focus:
                checked.symmetric_difference_update({name})
                send("press", name, to=out)


def key(letter):
    global focus
    send("key", ord(letter), to=out)
    entries = [name for name, w in widgets.items() if w["kind"] == "entry"]
    if focus and letter == "\t":
        focus = entries[(entries.index(focus) + 1) % len(entries)]
    elif focus:
        typed[focus] = typed.get(focus, "") + (widgets[focus]["to"] if letter == widgets[focus]["from"] else letter)
        send("text", focus, typed[focus], to=out)


tty.setraw(0)
os.write(1, b"\x1b[?25l\x1b[?1000h\x1b[?1006h")
send("ready", to=out)
while True:
    ready = select.select([0, reader.fd], [], [])[0]
    if reader.fd in ready:
        for w in reader.widgets():
            pause(w.get("ms", 0) / 1000)
            if w["kind"] not in ("hang", "window"):
                widgets[w["id"]] = w
    if 0 in ready:
        for column, row, edge, letter in re.findall(r"\x1b\[<\d+;(\d+);(\d+)([Mm])|(.)", os.read(0, 4096).decode()):
            if letter:
                key(letter)
            elif edge == "M":
                click(int(column) - 1, int(row) - 1)
    paint()

"""Lines of tab-separated fields, which pass between the invoice form and the toolkit that draws it."""

import os
import select


def pause(seconds):
    """Unlike time.sleep, this works under faketime."""
    select.select([], [], [], seconds)


def send(*fields, to=1):
    os.write(to, ("\t".join(map(str, fields)) + "\n").encode())


class Reader:
    def __init__(self, fd=0):
        self.fd, self.rest = fd, b""

    def lines(self):
        """The whole lines that have arrived. Once the other side is gone, so is this process."""
        data = os.read(self.fd, 65536)
        if not data:
            os._exit(0)
        *lines, self.rest = (self.rest + data).split(b"\n")
        return [line.decode().split("\t") for line in lines]

    def widgets(self):
        for fields in self.lines():
            widget = dict(zip(fields[::2], fields[1::2]))
            yield {key: int(value) if key in ("x", "y", "w", "h", "size", "ms") else value for key, value in widget.items()}

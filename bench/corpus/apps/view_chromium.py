"""Serves page.html on loopback, shows it in Chromium, and relays lines to and from it."""

import json
import os
import subprocess
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from wire import Reader, pause, send

reader = Reader()
window = next(reader.widgets())


class Relay(SimpleHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path != "/widgets":
            return super().do_GET()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        widgets = [window]
        send("ready")
        while True:
            pause(sum(w.get("ms", 0) for w in widgets) / 1000)
            self.wfile.write(f"data: {json.dumps(widgets)}\n\n".encode())
            widgets = list(reader.widgets())

    def do_POST(self):
        os.write(1, self.rfile.read(int(self.headers["content-length"])))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


os.chdir(os.path.dirname(os.path.abspath(__file__)))
server = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
flags = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
# Chromium places its page, where the other toolkits place the frame around it.
subprocess.Popen(
    ["chromium", *flags.split(), *(["--no-sandbox"] if os.geteuid() == 0 else []),
     f"--window-position={window['x'] + 1},{window['y'] + 23}", f"--window-size={window['w']},{window['h']}",
     f"--app=http://127.0.0.1:{server.server_port}/page.html"],
    stdin=subprocess.DEVNULL, stdout=2,
)
server.serve_forever()

"""An invoice form in GTK 3, which saves to ~/invoice.json.

With INVOICE_BUILD=broken it shows one wrong digit in the total, and still saves the right one.
"""

import json
import os
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

UNIT_PRICE = 12
SHOWN_ERROR = -5 if os.environ.get("INVOICE_BUILD") == "broken" else 0


class InvoiceWindow(Gtk.Window):
    def __init__(self):
        super().__init__(title="Invoice", default_width=480, resizable=False)
        self.customer = Gtk.Entry(hexpand=True)
        self.units = Gtk.Entry()
        self.paid = Gtk.CheckButton(label="Paid in advance")
        self.total = Gtk.Label(xalign=0)
        self.status = Gtk.Label(label="Not saved yet", xalign=0)
        save = Gtk.Button(label="Save", halign=Gtk.Align.START)
        save.get_style_context().add_class("suggested-action")

        grid = Gtk.Grid(margin=24, row_spacing=14, column_spacing=20)
        rows = [
            ("Customer", self.customer),
            ("Units", self.units),
            ("Unit price", Gtk.Label(label=f"{UNIT_PRICE:.2f} EUR", xalign=0)),
            ("", self.paid),
            ("Total", self.total),
            ("", save),
            ("", self.status),
        ]
        for row, (name, widget) in enumerate(rows):
            grid.attach(Gtk.Label(label=name, xalign=1), 0, row, 1, 1)
            grid.attach(widget, 1, row, 1, 1)
        self.add(grid)

        self.units.connect("changed", self.show_total)
        save.connect("clicked", self.save)
        self.connect("destroy", Gtk.main_quit)
        self.show_total()

    def unit_count(self):
        text = self.units.get_text().strip()
        return int(text) if text.isdecimal() else 0

    def show_total(self, _entry=None):
        total = self.unit_count() * UNIT_PRICE
        self.total.set_markup(f"<b>{total and total + SHOWN_ERROR:.2f} EUR</b>")

    def save(self, _button):
        invoice = {
            "customer": self.customer.get_text(),
            "units": self.unit_count(),
            "paid": self.paid.get_active(),
            "total": self.unit_count() * UNIT_PRICE,
        }
        (Path.home() / "invoice.json").write_text(json.dumps(invoice) + "\n")
        self.status.set_text(f"Saved the invoice for {invoice['customer']}")


InvoiceWindow().show_all()
Gtk.main()

"""A small window from which the files named on the command line can be dragged.

It prints how far it has come: "drawn", "begun", "accepted" once a target would take the files, and
"released", which "dropped" precedes unless the drag was cancelled.
"""

import sys

import gi

gi.require_versions({"Gtk": "4.0", "Gdk": "4.0"})
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402


def report_action(drag, _property):
    if drag.get_selected_action():
        print("accepted", flush=True)


def follow(_source, drag):
    drag.connect("notify::selected-action", report_action)
    drag.connect("drop-performed", lambda _drag: print("dropped, released", flush=True))
    drag.connect("cancel", lambda _drag, _reason: print("released", flush=True))
    print("begun", flush=True)


addresses = "".join(Gio.File.new_for_path(path).get_uri() + "\r\n" for path in sys.argv[1:])
content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(addresses.encode()))
window = Gtk.Window(title="Drag source", decorated=False, child=Gtk.Label(label="Files"))
source = Gtk.DragSource(content=content)
source.connect("drag-begin", follow)
window.get_child().add_controller(source)
window.present()
window.get_frame_clock().connect("after-paint", lambda _clock: print("drawn", flush=True))
GLib.MainLoop().run()

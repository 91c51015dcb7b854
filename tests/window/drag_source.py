"""A small window from which the files named on the command line can be dragged."""

import sys

import gi

gi.require_versions({"Gtk": "4.0", "Gdk": "4.0"})
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

addresses = "".join(Gio.File.new_for_path(path).get_uri() + "\r\n" for path in sys.argv[1:])
content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(addresses.encode()))
window = Gtk.Window(title="Drag source", decorated=False, child=Gtk.Label(label="Files"))
window.get_child().add_controller(Gtk.DragSource(content=content))
window.present()
GLib.MainLoop().run()

"""Reads and works a program's widgets through AT-SPI, as a screen reader does.

Each level of the tree is asked for at once. pyatspi waits for every answer in turn, which takes
seconds for one window.
"""

from dataclasses import dataclass, field
from functools import cache

from gi.repository import Gio, GLib

ROOT = "/org/a11y/atspi/accessible/root"
ACCESSIBLE = "org.a11y.atspi.Accessible"
PROPERTIES = "org.freedesktop.DBus.Properties"
PATIENCE_MILLISECONDS = 60_000
WINDOW_COORDINATES = 1
STATES = {"checked": 4, "focusable": 11, "focused": 12}
ROLES = {}  # by peer and path; a widget keeps its role


def call(bus, *where, arguments=None):
    """`where` is the peer, the path, the interface and the method."""
    flags = Gio.DBusCallFlags.NONE
    return bus.call_sync(*where, arguments, None, flags, PATIENCE_MILLISECONDS, None).unpack()


@cache
def connect():
    session = Gio.bus_get_sync(Gio.BusType.SESSION)
    (address,) = call(session, "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress")
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
    )


def call_all(requests):
    """The first value of each reply; None for a widget that has gone, or is not on the bus yet."""
    replies = {}

    def keep(bus, result, number):
        try:
            replies[number] = bus.call_finish(result).unpack()[0]
        except GLib.Error:
            replies[number] = None

    for number, request in enumerate(requests):
        flags = Gio.DBusCallFlags.NONE
        connect().call(*request, None, flags, PATIENCE_MILLISECONDS, None, keep, number)
    while len(replies) < len(requests):
        GLib.MainContext.default().iteration(True)
    return [replies[number] for number in range(len(requests))]


def ask_each(nodes, *question):
    return zip(nodes, call_all([(n.peer, n.path, *question) for n in nodes]), strict=True)


@dataclass
class Node:
    peer: str
    path: str
    role: str = ""
    name: str = ""
    children: list = field(default_factory=list, repr=False)

    def __repr__(self):
        return f"{self.role} {self.name!r}"

    def _call(self, interface, method, signature=None, *values):
        arguments = GLib.Variant(signature, values) if signature else None
        return call(connect(), self.peer, self.path, interface, method, arguments=arguments)

    def _get(self, interface, name):
        return self._call(PROPERTIES, "Get", "(ss)", interface, name)[0]

    def description(self):
        return self._get(ACCESSIBLE, "Description")

    def has_state(self, state):
        return bool(self._call(ACCESSIBLE, "GetState")[0][0] >> STATES[state] & 1)

    def extents(self):
        return self._call("org.a11y.atspi.Component", "GetExtents", "(u)", WINDOW_COORDINATES)[0]

    def activate(self):
        self._call("org.a11y.atspi.Action", "DoAction", "(i)", 0)

    def text(self):
        count = self._get("org.a11y.atspi.Text", "CharacterCount")
        return self._call("org.a11y.atspi.Text", "GetText", "(ii)", 0, count)[0]

    def set_text(self, text):
        self._call("org.a11y.atspi.EditableText", "SetTextContents", "(s)", text)

    def set_value(self, value):
        number = GLib.Variant("d", value)
        self._call(PROPERTIES, "Set", "(ssv)", "org.a11y.atspi.Value", "CurrentValue", number)

    def walk(self, is_leaf=lambda node: False):
        """Itself and all that is in it, in reading order."""
        name = GLib.Variant("(ss)", (ACCESSIBLE, "Name"))
        level = [self]
        while level:
            new = [node for node in level if not ROLES.get((node.peer, node.path))]
            for node, role in ask_each(new, ACCESSIBLE, "GetRoleName", None):
                ROLES[node.peer, node.path] = role or ""
            for node in level:
                node.role, node.children = ROLES[node.peer, node.path], []

            named = [node for node in level if node.role != "group"]
            for node, text in ask_each(named, PROPERTIES, "Get", name):
                node.name = text or ""
            entered = [n for n in level if n is self or not (n.role == "label" or is_leaf(n))]
            for node, children in ask_each(entered, ACCESSIBLE, "GetChildren", None):
                node.children = [Node(*child) for child in children or []]
            level = [child for node in level for child in node.children]
        return self._flatten()

    def _flatten(self):
        return [self, *(node for child in self.children for node in child._flatten())]


def find_application(pid):
    """None until that process has registered."""
    bus = "org.freedesktop.DBus"
    (applications,) = call(connect(), "org.a11y.atspi.Registry", ROOT, ACCESSIBLE, "GetChildren")
    for peer, path in applications:
        question = (bus, "/", bus, "GetConnectionUnixProcessID", GLib.Variant("(s)", (peer,)))
        if call_all([question]) == [pid]:
            return Node(peer, path)
    return None

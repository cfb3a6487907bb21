"""Numbers every counted value, nearest to the roots first, and notes its size and its holders.

What holds what is `Holding`'s to say, as for `holders`. But only the roots and the unusual objects
are asked for links: the rest comes from the target's `Scanner`, and is kept in flat lists.
"""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import compress, count, islice

from zdbg.php.engine import Engine
from zdbg.php.heap.graph import Graph, spread
from zdbg.php.holders import Holding
from zdbg.php.links import Link, pointer_link
from zdbg.php.names import name_of
from zdbg.php.refcounts import is_explained
from zdbg.php.scanner import Handle
from zdbg.php.variables import predefined_names

#: Whose a node is. A root is a node too, but nobody's, and so is what has been freed.
NOBODYS, SCRIPTS, PHPS, GARBAGE = range(4)
#: What PHP makes for every script, and what belongs to the compiled code.
_FIXTURES = ("fixture", "literal", "name", "default")
#: A path starts at one of these only if no variable leads to the value.
_NAMELESS = ("temporary", "argument")
_BETWEEN_REPORTS = 1_000_000


class Census:
    def __init__(
        self, engine: Engine, in_opline: bool, progress: Callable[[int], object] = bool
    ) -> None:
        """`progress` is told of each million."""
        self.engine, self.scanner, self._progress = engine, engine.scanner(), progress
        self.graph = Graph()
        #: By node. Only a value has a kind: its type, or its class.
        self.handles: list[Handle] = [None]
        self.kinds, self.sizes, self.owners = [""], array("q", [0]), bytearray(1)
        self.roots: dict[int, Link] = {}
        #: The part of a refcount that the holders leave unexplained, where there is one.
        self.rests: dict[int, int] = {}
        self._holding = Holding(engine)
        self._seen = {self.scanner.handle(engine.globals)}
        #: What the graph's other edges lead to, until that has numbers.
        self._met_again: list[Handle] = []
        self._refcounts: dict[int, int] = {}
        self._doubts: Counter[Handle] = Counter()
        self._names: set[Handle] = set()
        #: Tables of static variables, whose entries are links of their own.
        self._opened: set[Handle] = set()
        self._fixtures: list[Link] = []
        self._next_report = _BETWEEN_REPORTS
        self._account(self._take(in_opline))

    @property
    def opaque(self) -> int:
        return len(self._holding.opaque)

    def node_of(self, value: object) -> int | None:
        handle = self.scanner.handle(value)
        return next((n for n, it in enumerate(self.handles) if it == handle), None)

    def owned_by(self, *owners: int) -> bytes:
        """A flag for each node."""
        return bytes(self.owners.translate(bytes(n in owners for n in range(256))))

    def miscounted(self) -> int:
        """An object that only C code holds, such as a new iterator, has no holders to add up."""
        has_holder = self.graph.parents
        return sum(
            not self.kinds[node]
            or not is_explained(self.engine, self.scanner.value(self.handles[node]), rest)
            for node, rest in self.rests.items()
            if has_holder[node] or rest != self._refcounts.get(node, 1)
        )

    # The walk

    def _take(self, in_opline: bool) -> range:
        """Gives the nodes that no root leads to."""
        roots = self._scripts_of(self._holding.roots(in_opline))
        self._fixtures += [root for root in roots if root.kind == "static variables"]
        roots = [root for root in roots if root.kind != "static variables"]
        self._start([root for root in roots if root.kind not in _NAMELESS], SCRIPTS)
        self._start([root for root in roots if root.kind in _NAMELESS], SCRIPTS)
        self._start_fixtures()
        first = len(self.handles)
        for handle in self.scanner.strays():
            if handle not in self._seen:
                self._add(0, handle)
                self._walk(GARBAGE)
        strays = range(first, len(self.handles))
        self._start_fixtures()
        return strays

    def _scripts_of(self, links: Iterable[Link]) -> list[Link]:
        """Those that have a count. PHP's own are put aside, so that the script's come first."""
        engine = self.engine
        found: list[Link] = []
        for link in links:
            if (value := link.value) is None or not value.is_counted:
                continue
            if link.certain or value.refcount:
                is_global = link.kind == "variable" and link.container == engine.globals
                is_phps = is_global and name_of(link.key) in predefined_names(engine)
                (self._fixtures if is_phps or link.kind in _FIXTURES else found).append(link)
        return found

    def _start_fixtures(self) -> None:
        while self._fixtures:
            links, self._fixtures = self._fixtures, []
            self._start(links, PHPS)

    def _start(self, roots: list[Link], owner: int) -> None:
        nodes = range(len(self.handles), len(self.handles) + len(roots))
        for node, root in zip(nodes, roots, strict=True):
            self.roots[node], root.parent = root, None
            self.handles.append(None)
            self.graph.parents.append(0)
            self.kinds.append("")
            self.sizes.append(0)
            self.owners.append(NOBODYS)
        for node, root in zip(nodes, roots, strict=True):
            self._add(node, self._noted(root))
        self._walk(owner)

    def _noted(self, link: Link) -> Handle:
        handle = self.scanner.handle(link.value)
        if not link.certain:
            self._doubts[handle] += 1
        if link.kind == "static variables":
            self._opened.add(handle)
        elif link.kind in ("name", "literal"):
            self._names.add(handle)
        return handle

    def _add(self, holder: int, handle: Handle) -> None:
        if handle in self._seen:
            self.graph.sources.append(holder)
            self._met_again.append(handle)
        else:
            self._seen.add(handle)
            self.handles.append(handle)
            self.graph.parents.append(holder)

    def _walk(self, owner: int) -> None:
        """Looks at all that waits. `_add` is written out here, where the time goes."""
        handles, kinds, seen, opened = self.handles, self.kinds, self._seen, self._opened
        look, refcounts, first = self.scanner.look, self._refcounts, len(self.kinds)
        add_kind, add_size, see = kinds.append, self.sizes.append, seen.add
        add_handle, add_parent = handles.append, self.graph.parents.append
        add_source, meet_again = self.graph.sources.append, self._met_again.append
        while len(kinds) < len(handles):
            if len(kinds) >= self._next_report:
                self._progress(self._next_report)
                self._next_report += _BETWEEN_REPORTS
            for node in range(len(kinds), min(len(handles), self._next_report)):
                kind, size, refcount, held = look(handle := handles[node])
                add_kind(kind)
                add_size(size)
                if refcount != 1:
                    refcounts[node] = refcount
                if held is None:
                    held = self._asked(handle)
                if held and handle not in opened:
                    for inner in held:
                        if inner in seen:
                            add_source(node)
                            meet_again(inner)
                        else:
                            see(inner)
                            add_handle(inner)
                            add_parent(node)
        self.owners += bytes([owner]) * (len(kinds) - first)

    def _asked(self, handle: Handle) -> list[Handle]:
        links = self._holding.inside(pointer_link("garbage", "", self.scanner.value(handle)))
        return [self._noted(link) for link in self._scripts_of(links)]

    # Refcounts

    def _account(self, strays: range) -> None:
        graph, handles, wanted = self.graph, self.handles, set(self._met_again) | set(self._doubts)
        self._seen.clear()
        nodes = {handles[n]: n for n in compress(count(), map(wanted.__contains__, handles))}
        graph.sources = array("q", compress(graph.sources, map(nodes.get, self._met_again)))
        graph.targets = array("q", filter(None, map(nodes.get, self._met_again)))
        further = Counter(graph.targets)
        starts = (node for node in strays if not graph.parents[node])
        for node in {*self._refcounts, *nodes.values(), *starts}:
            handle, doubts = handles[node], self._doubts.get(handles[node], 0)
            holders = bool(graph.parents[node]) + further.get(node, 0) - doubts
            room = self._refcounts.get(node, 1) - holders
            rest = room - min(max(room, 0), doubts)
            if not self.kinds[node]:
                self.owners[node] = NOBODYS
            if rest < 0 or (rest and not (handle in self._names and self.kinds[node] == "string")):
                self.rests[node] = rest
        unseen = [node for node, rest in self.rests.items() if rest > 0]
        self._revive([node for node in unseen if node in strays], strays)
        graph.sources.extend([0] * len(unseen))
        graph.targets.extend(unseen)

    def _revive(self, held: list[int], strays: range) -> None:
        """A count that no holder explains is as good as a root."""
        if not held:
            return
        graph, edges = self.graph, defaultdict(list)
        for node, parent in zip(strays, islice(graph.parents, strays.start, None), strict=False):
            edges[parent].append(node)
        for source, target in zip(graph.sources, graph.targets, strict=True):
            if target in strays:
                edges[source].append(target)
        for node in spread(held, edges, set()):
            self.owners[node] = SCRIPTS if self.kinds[node] else NOBODYS

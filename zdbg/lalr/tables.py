"""Builds LALR(1) tables from a lark grammar, with yacc's precedence rules and default reductions.

Lark reads the grammar and builds the automaton. The lookaheads are found here, as bit sets: lark's
own way takes twice as long as all the rest.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from lark.common import ParserConf
from lark.load_grammar import load_grammar
from lark.parsers.lalr_analysis import LALR_Analyzer

#: From the loosest binding to the tightest: "left", "right" or "nonassoc", then tokens or aliases.
Precedence = Sequence[Sequence[str]]
#: A state's moves. Above 0: shift to that state. Below 0: reduce by that rule. 0: an error.
Row = dict[str, int]


class Rule(NamedTuple):
    name: str
    symbols: list[str]
    alias: str | None
    #: The positions of the children that the rule's action is given.
    kept: list[int]


class Automaton:
    """States are numbered from 0, the start, and rules from -len(rules) to -1."""

    def __init__(self, path: str, precedence: Precedence) -> None:
        with open(path, encoding="utf-8") as file:
            grammar, _ = load_grammar(file.read(), path, [], False)  # type: ignore[no-untyped-call]
        terminals, rules, _ = grammar.compile(["start"], set())
        self._spellings = {terminal.name: terminal.pattern.value for terminal in terminals}
        self._ranks = {
            name: (rank, names[0]) for rank, names in enumerate(precedence) for name in names[1:]
        }
        self.rules = [self._read_rule(rule) for rule in rules]
        self._rules_of: dict[str, list[int]] = defaultdict(list)
        for number, rule in enumerate(self.rules, -len(rules)):
            self._rules_of[rule.name].append(number)
        #: The tokens whose conflicts precedence did not settle. They are shifted.
        self.conflicts: set[str] = set()
        self._read_states(LALR_Analyzer(ParserConf(rules, {}, ["start"])))

    def tables(self) -> tuple[list[Row], list[int], dict[str, dict[int, int]], list[Any]]:
        """Each state's row and default move, each rule name's gotos, and the rules."""
        lookaheads = self._lookaheads()
        rows, defaults = [], []
        for state in range(len(self._edges)):
            row = self._row(state, lookaheads[state])
            reductions = Counter(move for move in row.values() if move < 0)
            default = max(sorted(reductions), key=reductions.__getitem__, default=0)
            rows.append({t: move for t, move in row.items() if move != default})
            defaults.append(default)
        gotos = {
            name: {state: edges[name] for state, edges in enumerate(self._edges) if name in edges}
            for name in self._rules_of
        }
        return (
            rows,
            defaults,
            gotos,
            [(r.name, len(r.symbols), r.alias, r.kept) for r in self.rules],
        )

    def _symbol(self, symbol: Any) -> str:
        """Rule names are bracketed, which keeps them apart from keywords."""
        if symbol.is_term:
            return str(self._spellings.get(symbol.name, symbol.name))
        return f"<{symbol.name}>"

    def _read_rule(self, rule: Any) -> Rule:
        kept = [
            position
            for position, symbol in enumerate(rule.expansion)
            if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out)
        ]
        symbols = [self._symbol(symbol) for symbol in rule.expansion]
        return Rule(self._symbol(rule.origin), symbols, rule.alias and str(rule.alias), kept)

    def _read_states(self, analyzer: LALR_Analyzer) -> None:
        analyzer.compute_lr0_states()
        start = analyzer.lr0_start_states["start"]
        numbers = {s: n for n, s in enumerate([start, *analyzer.lr0_itemsets - {start}])}
        self._nullable = {self._symbol(symbol) for symbol in analyzer.NULLABLE}
        self._edges = [
            {self._symbol(symbol): numbers[to] for symbol, to in state.transitions.items()}
            for state in numbers
        ]
        tokens = sorted({s for edges in self._edges for s in edges if s not in self._rules_of})
        self._bits = {token: 1 << n for n, token in enumerate(tokens)}

    def _readable(self, state: int) -> int:
        """The tokens that can be the next one shifted."""
        tokens = 0
        for symbol, to in self._edges[state].items():
            tokens |= self._readable(to) if symbol in self._nullable else self._bits.get(symbol, 0)
        return tokens

    def _lookaheads(self) -> dict[int, dict[int, int]]:
        """For each state, the tokens on which each rule may be reduced (DeRemer and Pennello)."""
        readable = [self._readable(state) for state in range(len(self._edges))]
        follow = {
            (state, name): readable[to]
            for state, edges in enumerate(self._edges)
            for name, to in edges.items()
            if name in self._rules_of
        }
        heirs = defaultdict(set)
        endings = []
        for edge in follow:
            for number in self._rules_of[edge[1]]:
                end, last_edges = self._walk(edge[0], self.rules[number].symbols)
                heirs[edge].update(last_edges)
                endings.append((end, number, edge))
        pending = list(follow)
        while pending:
            edge = pending.pop()
            for heir in heirs[edge]:
                if follow[edge] & ~follow[heir]:
                    follow[heir] |= follow[edge]
                    pending.append(heir)
        lookaheads: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for end, number, edge in endings:
            lookaheads[end][number] |= follow[edge]
        return lookaheads

    def _walk(self, state: int, symbols: list[str]) -> tuple[int, list[tuple[int, str]]]:
        """Where a rule ends, and those of its edges after which it may end at once."""
        last_edges: list[tuple[int, str]] = []
        for symbol in symbols:
            if symbol not in self._nullable:
                last_edges = []
            if symbol in self._rules_of:
                last_edges.append((state, symbol))
            state = self._edges[state][symbol]
        return state, last_edges

    def _row(self, state: int, lookaheads: dict[int, int]) -> Row:
        row = {symbol: to for symbol, to in self._edges[state].items() if symbol in self._bits}
        for number, tokens in lookaheads.items():
            for token, bit in self._bits.items():
                if tokens & bit:
                    row[token] = self._settle(token, row[token], number) if token in row else number
        return row

    def _settle(self, token: str, shift: int, reduction: int) -> int:
        """A rule ranks as its alias does, or else as its last token."""
        rule = self.rules[reduction]
        if shift < 0:
            raise ValueError(f"{rule} and {self.rules[shift]} both end at {token}")
        last_token = next((s for s in reversed(rule.symbols) if s in self._bits), "")
        rule_rank = self._ranks.get(f"->{rule.alias}") or self._ranks.get(last_token)
        token_rank = self._ranks.get(token)
        if rule_rank is None or token_rank is None:
            self.conflicts.add(token)
            return shift
        if rule_rank != token_rank:
            return shift if token_rank > rule_rank else reduction
        return {"left": reduction, "right": shift, "nonassoc": 0}[token_rank[1]]

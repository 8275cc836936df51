"""The structure language: `APCPA`, `APA(C)PA`, `A{PAP & PCP}A`, `P[cites>]P[<cites]P`."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from lark import Lark, Token, Tree, UnexpectedInput

from ....errors import InputError, offer
from ....fixes import Edit, Fix
from ....wording import plural, quoted
from ..network import Network, whole_name
from .structure import (
    Direction,
    Group,
    Step,
    Structure,
    as_text,
    parallel,
    shortest_way,
    spelled,
    steps_from,
)

MOST_CHARACTERS = 400
MOST_TYPES = 40
MOST_NESTING = 4
GRAMMAR = r"""
    sequence: (WORD | RELATION | beside | group)+
    beside: "(" WORD ")"
    group: "{" sequence ("&" sequence)+ "}"
    WORD: /\w+/
    RELATION: /\[[^\[\]]+\]/
    %ignore /[\s\-\u2013\u2014\u2192]+/
"""
CLOSERS = {"(": ")", "{": "}", "[": "]"}


class StructureError(InputError):
    """A mistake at one place in a structure's text."""

    def __init__(self, text: str, place: int, what: str, remedy: str) -> None:
        super().__init__(f"Structure '{text[:80]}', character {place + 1}", what, remedy)
        self.pointer = f"{text}\n{' ' * place}^"


@dataclass(frozen=True)
class _Node:
    kind: str
    place: int


@dataclass(frozen=True)
class _Link:
    """What is written between two plain types: a relation, or branches, or nothing."""

    place: int
    relation: str | None = None
    branches: tuple[list["_Node | _Link"], ...] = ()


def parse_path(text: str, network: Network, start: str | None, is_target: bool = True) -> Structure:
    """Any structure that begins at the type `start`, which is the target or a relation's source."""
    reader = _Reader(text, network)
    elements = reader.elements(reader.tree())
    for end in (elements[0], elements[-1]):
        if isinstance(end, _Link):
            raise reader.error(end.place, "A structure starts and ends with a plain type.", "")
    first = elements[0]
    assert isinstance(first, _Node)
    if start and first.kind != start and not is_target:
        what = f"It starts at {first.kind}, but the links to predict start at {start}."
        raise reader.error(0, what, f"Start with {network.letters[start]}.")
    if start and first.kind != start:
        remedy = f"Start with {network.letters[start]}, or change the target."
        retarget = {
            "target": first.kind,
            "classes": None,
            "structures": None,
            "features_from": None,
        }
        edits = tuple(Edit(("settings", key), value) for key, value in retarget.items())
        problem = reader.error(0, f"It starts at {first.kind}, but the target is {start}.", remedy)
        raise problem.offering(Fix(f"Learn about the {plural(first.kind)} instead", edits))
    if len(elements) == 1:
        raise reader.error(len(text), "One type is no path yet.", reader.onward(first.kind))
    return reader.structure(elements)


def parse_structure(text: str, network: Network, target: str | None) -> Structure:
    """A structure that leads from the target type back to it."""
    structure = parse_path(text, network, target)
    start = structure[0].source
    end = structure[-1].target
    if end != start:
        remedy = f"Did you mean {text.strip()}{_route(network, end, start)}?"
        what = f"It ends at {end}, but has to come back to {start}."
        raise StructureError(text, len(text.rstrip()) - 1, what, remedy)
    return structure


def parse_between(text: str, network: Network, source: str, target: str) -> Structure:
    """A structure that runs beside a relation, from its source type to its target type."""
    structure = parse_path(text, network, source, is_target=False)
    end = structure[-1].target
    if end != target:
        remedy = f"Did you mean {text.strip()}{_route(network, end, target)}?"
        what = f"It ends at {end}, but has to reach {target}."
        raise StructureError(text, len(text.rstrip()) - 1, what, remedy)
    return structure


@cache
def _grammar() -> Lark:
    return Lark(GRAMMAR, start="sequence", parser="lalr", propagate_positions=True)


def _route(network: Network, source: str, target: str) -> str:
    """The text that leads on from one type to another."""
    way = shortest_way(network, source, target)
    return as_text(way, network).removeprefix(network.letters[source]) if way else ""


class _Reader:
    def __init__(self, text: str, network: Network) -> None:
        self.text = text
        self.network = network
        self.types_seen = 0
        self.by_letter = {letter: kind for kind, letter in network.letters.items()}
        self.by_name = {re.sub(r"\W+", "_", kind).casefold(): kind for kind in network.nodes}

    def error(self, place: int, what: str, remedy: str) -> StructureError:
        return StructureError(self.text, place, what, remedy)

    def onward(self, kind: str) -> str:
        reached = {step.target: None for step in steps_from(self.network, kind)}
        choices = ", ".join(f"{self.network.letters[other]} ({other})" for other in reached)
        return f"Go on with {choices}." if choices else f"No link leaves a {kind}."

    def tree(self) -> Tree[Token]:
        text = self.text
        if len(text) > MOST_CHARACTERS:
            what = f"A structure has at most {MOST_CHARACTERS} characters."
            raise self.error(MOST_CHARACTERS, what, "Shorten it.")
        for place, depth in enumerate(accumulate((c == "{") - (c == "}") for c in text)):
            if depth > MOST_NESTING:
                raise self.error(place, f"Braces nest at most {MOST_NESTING} deep.", "Simplify it.")
        try:
            return _grammar().parse(text)
        except UnexpectedInput as problem:
            at_end = getattr(getattr(problem, "token", None), "type", "") == "$END"
            raise self._syntax_error(len(text) if at_end else problem.pos_in_stream or 0) from None

    def _syntax_error(self, place: int) -> StructureError:
        text = self.text
        found = self.text[place : place + 1]
        opened: list[int] = []
        for at, character in enumerate(text):
            if character in CLOSERS:
                opened.append(at)
            elif opened and character == CLOSERS[text[opened[-1]]]:
                opened.pop()
        if opened:
            bracket = text[opened[-1]]
            return self.error(
                opened[-1], f"This {bracket} is never closed.", f"Add {CLOSERS[bracket]}."
            )
        if not found:
            return self.error(place, "There is no structure here.", f"Use {self._legend()}.")
        remedies = {
            "}": "Braces hold two or more branches, as in {A & C}.",
            "&": "Put & between two branches inside braces, as in {A & C}.",
            ")": "Round brackets hold one type, as in A(C).",
            "[": "Square brackets hold a relation's name, as in [cites].",
            ",": "Give one structure at a time.",
        }
        remedy = remedies.get(found, f"Use {self._legend()}.")
        return self.error(place, f"'{found}' cannot stand here.", remedy)

    def _legend(self) -> str:
        return ", ".join(f"{letter} for {kind}" for letter, kind in self.by_letter.items())

    def elements(self, sequence: Tree[Token]) -> list[_Node | _Link]:
        found: list[_Node | _Link] = []
        for child in sequence.children:
            if isinstance(child, Token) and child.type == "WORD":
                found += self._types(child)
            elif isinstance(child, Token):
                found.append(_Link(child.start_pos or 0, relation=child[1:-1].strip()))
            elif child.data == "group":
                branches = (self.elements(c) for c in child.children if isinstance(c, Tree))
                found.append(_Link(child.meta.start_pos, branches=tuple(branches)))
            else:
                found.append(self._beside(found.pop() if found else None, child))
        return found

    def _beside(self, before: _Node | _Link | None, bracket: Tree[Token]) -> _Link:
        """`A(C)` is short for `{A & C}`."""
        word = bracket.children[0]
        place = bracket.meta.start_pos
        assert isinstance(word, Token)
        inside = self._types(word)
        if len(inside) > 1:
            remedy = "For longer branches use braces, as in A{PAP & PCP}A."
            raise self.error(place, "Round brackets hold one type.", remedy)
        if isinstance(before, _Node):
            return _Link(before.place, branches=([before], [*inside]))
        if before is None or not before.branches:
            raise self.error(place, "A type in brackets needs a type before it.", "Write A(C).")
        return _Link(before.place, branches=(*before.branches, [*inside]))

    def _kind(self, letters: str) -> str:
        """By its letter, or by the start of its name if no other type's starts so; else ""."""
        named = [kind for kind in self.network.nodes if whole_name(kind).startswith(letters)]
        return self.by_letter.get(letters) or (named[0] if letters[1:] and len(named) == 1 else "")

    def _types(self, word: Token) -> list[_Node]:
        start = word.start_pos or 0
        pieces = list(re.finditer(r"[A-Z][a-z]*|.", word))
        if all(self._kind(piece[0]) for piece in pieces):
            nodes = [_Node(self._kind(piece[0]), start + piece.start()) for piece in pieces]
        elif word.casefold() in self.by_name:
            nodes = [_Node(self.by_name[word.casefold()], start)]
        elif word.islower() and all(letter in self.by_letter for letter in word.upper()):
            nodes = [_Node(self.by_letter[c], start + i) for i, c in enumerate(word.upper())]
        elif word[1:].islower() and len(word) > 2:
            raise self.error(start, f"There is no type '{word}'.", offer(word, self.network.nodes))
        else:
            wrong = next(piece for piece in pieces if not self._kind(piece[0]))
            what = f"No type has the letter '{wrong[0]}'."
            raise self.error(start + wrong.start(), what, f"Use {self._legend()}.")
        self.types_seen += len(nodes)
        if self.types_seen > MOST_TYPES:
            raise self.error(start, f"A structure has at most {MOST_TYPES} types.", "Shorten it.")
        return nodes

    def structure(self, elements: list[_Node | _Link]) -> Structure:
        """From elements that start and end with a node."""
        source = elements[0]
        link = None
        parts: list[Step | Group] = []
        assert isinstance(source, _Node)
        for element in elements[1:]:
            if isinstance(element, _Link) and link:
                remedy = "Put a type between them, or name relations inside braces: {[r]A[r] & C}."
                what = "Brackets of any kind stand between two plain types."
                raise self.error(element.place, what, remedy)
            if isinstance(element, _Link):
                link = element
                continue
            if link and link.branches:
                branches = [self.structure([source, *inner, element]) for inner in link.branches]
                parts.append(parallel(branches))
            else:
                parts.append(self._step(source, link, element))
            source = element
            link = None
        return tuple(parts)

    def _step(self, source: _Node, link: _Link | None, target: _Node) -> Step:
        network = self.network
        choices = {
            spelled(s.relation): s
            for s in steps_from(network, source.kind)
            if s.target == target.kind
        }
        if not choices:
            start = network.letters[source.kind]
            route = _route(network, source.kind, target.kind)
            what = f"{plural(source.kind).capitalize()} are not linked to {plural(target.kind)}."
            remedy = f"Did you mean {start}{route}?" if route else self.onward(source.kind)
            raise self.error(target.place, what, remedy)
        if link is None or link.relation is None:
            if len(choices) == 1:
                return next(iter(choices.values()))
            ends = network.letters[source.kind], network.letters[target.kind]
            what = f"A {source.kind} and a {target.kind} can be linked by {quoted(choices, 'or')}."
            remedy = f"Name one, as in {ends[0]}[{next(iter(choices))}]{ends[1]}."
            raise self.error(target.place, what, remedy)
        if spelled(link.relation) in choices:
            return choices[spelled(link.relation)]
        name = spelled(link.relation.removeprefix("<").removesuffix(">"))
        if name not in choices:
            what = f"No relation '{name}' links {plural(source.kind)} to {plural(target.kind)}."
            raise self.error(link.place, what, offer(name, choices))
        step = choices[name]
        arrows = link.relation.startswith("<"), link.relation.endswith(">")
        direction: Direction = "both" if all(arrows) else "backward" if arrows[0] else "forward"
        if step.direction not in ("both", direction):
            what = f"The relation '{name}' does not point that way."
            raise self.error(link.place, what, "Between two types no arrow is needed.")
        return Step(step.source, step.relation, step.target, direction)

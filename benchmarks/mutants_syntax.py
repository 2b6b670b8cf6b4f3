"""Find the bounds that claims check, in their syntax trees, and the ways to misstate each.

A bound is an argument of one of ``COMPARISONS``, or what one of ``STATED`` returns. It is followed
back through its file's variables, parameters and functions. Each piece carries a *way*: 1 where a
smaller value says more, −1 where a larger one does, and 0 in an equality. Only changes that say
more are made. The way is a guess from the signs in the text, and a wrong guess costs one survivor.
"""

import ast
import copy
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

COMPARISONS = {
    "below": {2: 1},
    "at_most": {0: -1, 1: 1},
    "agree": {1: 0},
    "holds": {1: 1},
    "leading_term_is": {2: 0, 3: 0},
    "has_constant": {2: 0, 3: 0},
    "Rate": {2: 0},
    "settles_as_descent": {2: 0},
    # Proofs and exact tests that are handed the constant that they establish.
    "bounded_from": {0: 1},
    "descends_by": {0: -1},
    "holds_for_every_r": {1: -1},
    "is_smooth": {1: 1},
    "never_rises_below": {0: -1},
    "splits_with": {0: 0},
    "the_tail_gives": {0: 1},
    "within": {0: 1},
}
"""For each function that decides something, the way of each argument that states it."""

PIECEWISE = {("at_most", 0), ("leading_term_is", 2), ("has_constant", 2)}
"""Arguments that are not scaled as a whole: the other side is, or they are lists of exponents."""

STATED = {
    "majorants": dict.fromkeys(
        (
            *("correction_scale", "correction_slope", "lag_length", "defect_length"),
            *("slack_exponents", "slack_weights", "restoring_excess", "tail_reach"),
        ),
        1,
    ),
    "cases": {"restoring_force": -1, "shortfall": 1, "constant": -1, "later_increments": 1},
    "increment_support_cases": {"small_cases": 1},
    "increment_lemma_sharp": {"term_bound": 1},
    "general_support_cases": {"bounds.found": 1, "bounds.weight": 1},
    "path": {"lower_reach": 1, "upper_reach": 1, "spread": 1, "_described.ceiling": 1},
    "states": {"descent_energy": 1},
    "rates": {"direction_constant": 0, "margin_constant": 0, "loss_constant.per_unit": 0},
    "tail_factor_bounds": {"largest_share.slack": 1},
    "direction_expansion": {".SECOND_ORDER": 0},
    "other_loss_tails": {"balances.pulls": 0},
}
"""By file, the functions (or function.variable) that state a bound for a comparison elsewhere."""

RISING = {
    *("abs", "at", "ball", "exp", "expm1", "Integer", "log1p", "lower", "Majorant", "max", "min"),
    *("monomial", "power_of_t", "root", "single_power", "sqrt", "sum", "times", "total", "tuple"),
    "upper",
}
"""Calls that rise with their arguments. Any other is followed only if its own file defines it."""

UNSCALABLE = ("ball(0)", "Ball('inf')")
SLOWER = "log(log(log(t)))"


@dataclass(frozen=True, eq=False)
class Mutant:
    """One misstatement. Its key names no line, so it outlasts edits elsewhere in the file."""

    key: str
    path: Path
    owner: str
    """The class that holds ``scope``, if one does."""
    scope: ast.stmt
    """The function, or the assignment at the file's top level."""
    old: ast.expr
    new: ast.expr

    def changed(self) -> ast.stmt:
        return copy.deepcopy(self.scope, {id(self.old): self.new})


def short_name(path: Path) -> str:
    return re.sub(r"^\d+_", "", path.stem)


def called(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def sign(node: ast.expr) -> int:
    """The sign that the text suggests."""
    match node:
        case ast.UnaryOp(ast.USub(), inner):
            return -sign(inner)
        case ast.BinOp(left, ast.Mult() | ast.Div(), right):
            return sign(left) * sign(right)
        case ast.Call(ast.Attribute(inner, "expm1")):
            return sign(inner)
    return 1


def scaled(node: ast.expr, factor: Fraction | int) -> ast.expr:
    """A call of ``_scaled``, which the runner supplies, since a bound can be of many types."""
    ratio = map(ast.Constant, factor.as_integer_ratio())
    return ast.Call(ast.Name("_scaled", ast.Load()), [node, *ratio], [])


class Finder:
    """The mutants of one file."""

    def __init__(self, path: Path) -> None:
        self.path, tree = path, ast.parse(path.read_text("utf-8"))
        self.parent = {kid: node for node in ast.walk(tree) for kid in ast.iter_child_nodes(node)}
        self.owners: dict[ast.stmt, str] = {}
        for top in tree.body:
            inside = isinstance(top, ast.ClassDef)
            for scope in top.body if inside else [top]:
                if isinstance(scope, ast.FunctionDef | ast.Assign) and not _is_aside(scope):
                    self.owners[scope] = top.name if inside else ""
        self.functions = {s.name: s for s in self.owners if isinstance(s, ast.FunctionDef)}
        self.seen: set[tuple[ast.AST, str]] = set()
        self.keys: Counter[str] = Counter()

    def mutants(self) -> Iterator[Mutant]:
        for call in self.calls():
            for place, way in COMPARISONS.get(called(call), {}).items():
                for argument in call.args[place : place + 1]:
                    if called(call) == "holds":
                        yield from self.statement(argument)
                    elif (called(call), place) in PIECEWISE:
                        yield from self.pieces(argument, way)
                    else:
                        yield from self.whole(argument, way)
        for name, way in STATED.get(short_name(self.path), {}).items():
            function, _, variable = name.partition(".")
            scope = self.functions[function] if function else None
            values = list(self.assigned(variable, scope) if variable else _returned(scope))
            if not values:
                raise LookupError(f"{self.path} no longer has {name}")
            for value in values:
                yield from self.whole(value, way)

    def calls(self) -> Iterator[ast.Call]:
        return (n for scope in self.owners for n in ast.walk(scope) if isinstance(n, ast.Call))

    def scope_of(self, node: ast.AST) -> ast.stmt:
        while node not in self.owners:
            node = self.parent[node]
        return node

    def change(self, old: ast.expr, new: ast.expr, how: str, shown: ast.AST) -> Iterator[Mutant]:
        if (old, how) in self.seen:
            return
        self.seen.add((old, how))
        scope = self.scope_of(old)
        name = getattr(scope, "name", None) or ast.unparse(scope.targets[0])
        text = ast.unparse(shown)
        text = text if len(text) <= 40 else f"{text[:39]}…"
        key = f"{short_name(self.path)}.{name}: {how} {text}"
        self.keys[key] += 1
        key += f" #{self.keys[key]}" if self.keys[key] > 1 else ""
        yield Mutant(key, self.path, self.owners[scope], scope, old, new)

    def whole(self, node: ast.expr, way: int) -> Iterator[Mutant]:
        """A bound is shrunk and negated, and a constant is moved by a hundredth and negated."""
        several = isinstance(node, ast.Tuple | ast.ListComp | ast.Dict) or called(node) == "tuple"
        if several or isinstance(node, ast.Constant) or ast.unparse(node) in UNSCALABLE:
            yield from self.pieces(node, way)
            return
        if not way:
            yield from self.change(node, scaled(node, Fraction(101, 100)), "add 1% to", node)
        elif way * sign(node) > 0:
            yield from self.change(node, scaled(node, Fraction(1, 4)), "quarter", node)
        else:
            yield from self.change(node, scaled(node, 4), "quadruple", node)
        if way * sign(node) >= 0:
            yield from self.change(node, scaled(node, -1), "negate", node)
        yield from self.pieces(node, way)

    def pieces(self, node: ast.expr, way: int) -> Iterator[Mutant]:
        if (node, "") in self.seen:
            return
        self.seen.add((node, ""))
        match node:
            case ast.Constant(int(value)):
                moved, around = value - (way or -1), self.parent[node]
                around = self.parent[around] if isinstance(around, ast.UnaryOp) else around
                yield from self.change(node, ast.Constant(moved), f"{value} → {moved} in", around)
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                side = 1 if isinstance(operator, ast.Add) else -1
                yield from self.term(left, way)
                yield from self.term(right, way * side)
            case ast.UnaryOp(ast.USub(), inner):
                if way <= 0 and not isinstance(inner, ast.Constant):
                    yield from self.change(node, inner, "flip the sign of", node)
        for inner, turn in self.parts(node):
            yield from self.pieces(inner, way * turn)

    def term(self, node: ast.expr, way: int) -> Iterator[Mutant]:
        """One side of a sum or a difference."""
        bare = node.operand if isinstance(node, ast.UnaryOp) else node
        if isinstance(bare, ast.Constant):
            return
        if way * sign(node) < 0:
            yield from self.change(node, scaled(node, 2), "double", node)
        elif not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)):
            yield from self.change(node, scaled(node, 0), "drop", node)
            yield from self.change(node, scaled(node, -1), "negate", node)

    def parts(self, node: ast.expr) -> list[tuple[ast.expr, int]]:
        """What a value is made of, each with 1 if the value rises with it and −1 if it falls."""
        match node:
            case ast.UnaryOp(ast.USub(), inner):
                return [(inner, -1)]
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                return [(left, 1), (right, 1 if isinstance(operator, ast.Add) else -1)]
            case ast.BinOp(ast.List() | ast.Tuple() as repeated, ast.Mult()):
                return [(repeated, 1)]
            case ast.BinOp(left, ast.Mult(), right):
                return [(left, sign(right)), (right, sign(left))]
            case ast.BinOp(left, ast.Div(), right):
                return [(left, 1), (right, -sign(left))]
            case ast.BinOp(left, ast.Pow(), right):
                return [(right, 1)] + [(left, 1)] * (ast.unparse(left) not in ("10", "ball(10)"))
            case ast.IfExp(_, first, second):
                return [(first, 1), (second, 1)]
            case ast.Tuple(items) | ast.List(items):
                return [(item, 1) for item in items]
            case ast.Dict(_, items):
                return [(item, 1) for item in items]
            case ast.GeneratorExp(item) | ast.ListComp(item) | ast.Starred(item):
                return [(item, 1)]
            case ast.Name(name):
                return [(value, 1) for value in self.sources(name, self.scope_of(node))]
            case ast.Call(_, [_, denominator]) if called(node) in ("Fraction", "Rational"):
                return [(denominator, -1)]
            case ast.Call(function, arguments, keywords) if called(node) in RISING:
                own = [function.value] if isinstance(function, ast.Attribute) else []
                return [(x, 1) for x in (*own, *arguments, *(k.value for k in keywords))]
            case ast.Call(ast.Name(name)) if name in self.functions:
                return [(value, 1) for value in _returned(self.functions[name])]
        return []

    def sources(self, name: str, scope: ast.stmt) -> Iterator[ast.expr]:
        """What is assigned to a name, and what the file's checks pass for it."""
        if not isinstance(scope, ast.FunctionDef):
            return
        yield from self.assigned(name, scope)
        names = [parameter.arg for parameter in scope.args.args]
        for call in self.calls() if name in names else ():
            if isinstance(call.func, ast.Name) and call.func.id == scope.name:
                last = call.args[-1:] if isinstance(call.args[-1], ast.Starred) else []
                yield from call.args[names.index(name) :][:1] or last

    def assigned(self, name: str, scope: ast.stmt | None) -> Iterator[ast.expr]:
        for node in ast.walk(scope) if scope else self.owners:
            match node:
                case ast.Assign([ast.Name(target)], value) if target == name:
                    yield value
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                    pairs = zip(targets, values, strict=False)
                    yield from (value for target, value in pairs if ast.unparse(target) == name)
                case ast.Assign([ast.Subscript(ast.Name(target))], value) if target == name:
                    yield value
                case ast.Call(ast.Attribute(ast.Name(target), "append"), [value]) if target == name:
                    yield value

    def statement(self, node: ast.expr) -> Iterator[Mutant]:
        """A typed statement gets a smaller order or another limit, and so does each part of it."""
        for part in node.values if isinstance(node, ast.JoinedStr) else [node]:
            match part:
                case ast.Constant(str(text)) if "->" in text:
                    yield from self.change(part, ast.Constant(f"{text} + 1/1000"), "shift", node)
                case ast.Constant(str(text)) if re.search(r"= (O|Theta)\(", text):
                    smaller = ast.Constant(re.sub(r"= (O|Theta)\(", "= o(", text))
                    yield from self.change(part, smaller, "little-o in", node)
                case ast.FormattedValue(ast.Name(name)):
                    for value in self.assigned(name, self.scope_of(node)):
                        for order, _ in self.parts(value):
                            smaller = ast.Constant(f"({order.value}/{SLOWER})")
                            yield from self.change(order, smaller, f"divide by {SLOWER}", order)


def _is_aside(scope: ast.stmt) -> bool:
    """Whether this is a control or a plot, neither of which states anything true."""
    marks = map(ast.unparse, getattr(scope, "decorator_list", ()))
    return any(mark.startswith(("claim.control", "claim.slip", "claim.plot")) for mark in marks)


def _returned(function: ast.stmt) -> Iterator[ast.expr]:
    return (n.value for n in ast.walk(function) if isinstance(n, ast.Return) and n.value)

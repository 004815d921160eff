"""What a formula says: which columns it uses and how, and the slips that would change it."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from aiprior.inputs import caller
from aiprior.inputs.tables import Table, column
from aiprior.support.checks import listing
from aiprior.support.frames import to_pandas

QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`([^`]+)`""")
FOR_BLANKS = ("fillna", "isna", "notna", "isnull", "notnull", "isnan", "nan_to_num")


@dataclass(frozen=True)
class Factor:
    """A column, or an expression such as ``np.log(x)``. A term is a product of factors."""

    parsed: Any  # formulaic's
    columns: list[str]
    tree: ast.expr | None = None  # None for a column as it stands

    @property
    def text(self) -> str:
        """As it appears in the terms' names."""
        return str(self.parsed.expr)

    @property
    def is_simple(self) -> bool:
        """Whether it is a column, or ``C(column)``."""
        root = self.tree
        is_c = isinstance(root, ast.Call) and _name(root.func) == "C"
        return root is None or (is_c and any(self.wraps(name, "C") for name in self.columns))

    def calls(self, function: str) -> list[ast.Call]:
        """Its calls of the function, or of the method, with this name."""
        calls = [node for node in self.nodes() if isinstance(node, ast.Call)]
        return [c for c in calls if getattr(c.func, "id", getattr(c.func, "attr", "")) == function]

    def wraps(self, name: str, function: str) -> bool:
        """Whether it holds ``function(name)``."""
        return any(call.args and _name(call.args[0]) == name for call in self.calls(function))

    def comparisons(self, name: str) -> list[ast.Compare]:
        """Those that have this column on one side."""
        found = [node for node in self.nodes() if isinstance(node, ast.Compare)]
        return [node for node in found if name in map(_name, [node.left, *node.comparators])]

    def nodes(self) -> list[ast.AST]:
        """Every part of the expression."""
        return [] if self.tree is None else list(ast.walk(self.tree))


@dataclass(frozen=True)
class Use:
    """What a model does with one column."""

    is_term: bool = True  # it stands alone: as a number or, if it is text, as categories
    is_categorical: bool = False  # it is inside C()
    is_literal: bool = False  # its codes are meant: it is inside I(), or is only compared
    handles_blanks: bool = False  # as x.fillna(0) does
    is_spline: bool = False  # which has no value outside its bounds
    matched: tuple[str, ...] = ()  # the words that it is tested against, as in y == 'yes'
    spellings: tuple[str, ...] = ()  # all the words in its factors
    partners: tuple[str, ...] = ()  # the columns that it is tested against, as in y == gpt


@dataclass(frozen=True)
class Formula:
    """``outcome ~ covariates``, with all that it takes from the caller."""

    text: str
    left: Factor
    right: list[Factor]
    terms: Any  # the right side, as formulaic holds it
    context: dict[str, Any]  # the caller's functions and constants
    outside: dict[str, pd.Series]  # the caller's arrays, which count as columns
    offsets: list[Any]  # those of the terms whose coefficient is 1
    absorbed: list[list[str]]  # after the bar: the columns that make each set of fixed effects

    @classmethod
    def parse(cls, text: str, table: Table, more_columns: list[str]) -> Formula:
        """Read a formula, and find each name: in the table, or else where the call was made."""
        assert table.data is not None
        names = [*table.data.columns, *more_columns]
        left, terms, after_bar = _sides(text, names)
        terms, offsets = _with_offsets(terms)
        parsed = dict.fromkeys(factor for term in (left, *terms) for factor in term.factors)
        parsed = {each: None for each in parsed if each.eval_method.value != "literal"}
        trees = {each: _tree(each, names) for each in parsed}

        context, outside, factors = {}, {}, {}
        for each, tree in trees.items():
            used = {each.expr: False} if tree is None else names_in(tree)
            for name in (
                name for name, is_called in used.items() if is_called or name not in names
            ):
                value = to_pandas(caller.look_up(name, used[name]))
                if _is_column(value, len(table.data)):
                    outside[name] = table.one(value, name).rename(name)
                elif tree is None:
                    column(table.data, name)  # which suggests a spelling
                elif isinstance(value, pd.DataFrame) and len(value) == len(table.data):
                    table.several(value, name)  # which refuses the same rows in another order
                    context[name] = value.reset_index(drop=True)
                elif value is not caller.MISSING:
                    context[name] = value
            columns = [n for n in used if not used[n] and (n in names or n in outside)]
            factors[each] = Factor(each, columns, tree)

        outcome = factors.get(left.factors[0])
        if outcome is None or not outcome.columns:
            raise ValueError("The outcome is not a column of data: check its spelling.")
        right = [factors[f] for f in factors if any(f in term.factors for term in terms)]
        return cls(text, outcome, right, terms, context, outside, offsets, _absorbed(after_bar))

    @property
    def outcome(self) -> list[str]:
        """The columns on the left."""
        return self.left.columns

    @property
    def covariates(self) -> list[str]:
        """The columns on the right."""
        return list(dict.fromkeys(name for factor in self.right for name in factor.columns))

    @property
    def regressors(self) -> list[str]:
        """The columns on the right, but for those that are only in an offset."""
        offsets = [term.factors[0] for term in self.offsets]
        factors = [factor for factor in self.right if factor.parsed not in offsets]
        return list(dict.fromkeys(name for factor in factors for name in factor.columns))

    @property
    def is_plain(self) -> bool:
        """Whether the outcome is a column as it stands."""
        return self.left.tree is None

    @property
    def has_expressions(self) -> bool:
        """Whether any factor is more than a column, or ``C(column)``."""
        return not all(factor.is_simple for factor in (self.left, *self.right))

    @cached_property
    def operands(self) -> list[str]:
        """The columns that only expressions work on, and that are never coded as they stand."""
        uses = {name: self.use(name) for name in self.outcome + self.covariates}
        return [name for name, use in uses.items() if not (use.is_term or use.is_categorical)]

    def use(self, name: str) -> Use:
        """What the formula does with this column."""
        factors = [factor for factor in (self.left, *self.right) if name in factor.columns]
        if factors and all(factor.tree is None for factor in factors):
            return Use()
        tests: list[ast.AST] = []
        for factor in factors:
            tests += [c for c in factor.comparisons(name) if type(c.ops[0]) in (ast.Eq, ast.NotEq)]
            methods = factor.calls("isin") + factor.calls("eq") + factor.calls("ne")
            tests += [call for call in methods if name in names_in(call)]
        is_compared = all(factor.comparisons(name) for factor in factors)
        parts = [part for test in tests for part in ast.iter_child_nodes(test)]
        sides = [_name(part.value if isinstance(part, ast.Attribute) else part) for part in parts]
        others = [other for other in self.outcome + self.covariates if other != name]
        partners = [other for other in others if other in sides]
        in_reach = (self.left, *self.right) if partners else factors
        return Use(
            is_term=any(factor.tree is None for factor in factors),
            is_categorical=any(factor.wraps(name, "C") for factor in factors),
            is_literal=is_compared or any(factor.wraps(name, "I") for factor in factors),
            handles_blanks=all(any(map(factor.calls, FOR_BLANKS)) for factor in factors),
            is_spline=any(factor.calls("bs") for factor in factors),
            matched=self._words(tests, name),
            spellings=self._words([f.tree for f in in_reach if f.tree is not None], name),
            partners=tuple(partners),
        )

    def _words(self, trees: list[Any], name: str) -> tuple[str, ...]:
        """The texts in these expressions, whether written out or held in the caller's variables."""
        values: list[Any] = []
        for tree in trees:
            quoted = [node.args[0] for node in ast.walk(tree) if _is_quoted_name(node)]
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant) and node not in quoted:
                    values.append(node.value)
                elif isinstance(node, ast.Name) and node.id != name:
                    held = self.context.get(node.id)
                    values += held if isinstance(held, list | tuple | set) else [held]
        return tuple(value for value in values if isinstance(value, str))


def _sides(text: str, names: list[Any]) -> tuple[Any, Any, Any]:
    """The one term on the left, the terms on the right, and any after a bar."""
    import formulaic

    if not isinstance(text, str):
        raise ValueError(f"The formula must be text, such as 'y ~ x', not a {type(text).__name__}.")
    _refuse_slips(text, names)
    try:
        sides: Any = formulaic.Formula(text)
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        raise ValueError(f"The formula {text!r} can't be read: {error}") from error
    has_two_sides = hasattr(sides, "lhs") and not isinstance(sides.lhs, tuple)
    if not has_two_sides or len(sides.lhs) != 1 or len(sides.lhs[0].factors) != 1:
        raise ValueError(f"The formula {text!r} needs the form 'outcome ~ covariates'.")
    terms, *after_bars = sides.rhs if isinstance(sides.rhs, tuple) else [sides.rhs]
    if len(after_bars) > 1:
        raise ValueError(f"The formula {text!r} can have one bar, as in 'y ~ x | unit + year'.")
    return sides.lhs[0], terms, after_bars[0] if after_bars else []


def _with_offsets(terms: Any) -> tuple[Any, list[Any]]:
    """The terms with each offset(x) spelled (x), which no other term can be; and those terms."""
    from formulaic import SimpleFormula
    from formulaic.parser import types

    spelled, offsets = [], []
    for term in terms:
        calls = [each.expr for each in term.factors if each.expr.startswith("offset(")]
        if calls and len(term.factors) > 1:
            raise ValueError(f"{calls[0]} has no coefficient, so it can't be part of {term}.")
        if calls:
            term = types.Term([types.Factor(calls[0].removeprefix("offset"), eval_method="python")])
            offsets.append(term)
        spelled.append(term)
    return SimpleFormula(spelled), offsets


def _absorbed(terms: Any) -> list[list[str]]:
    """The columns of each term after the bar. C() around one changes nothing."""

    def name(factor: Any) -> str:
        tree = _tree(factor, [])
        is_c = isinstance(tree, ast.Call) and _name(tree.func) == "C" and tree.args
        found = factor.expr if tree is None else _name(tree.args[0]) if is_c else None  # type: ignore[attr-defined]
        if found is None:
            raise ValueError(
                f"After the bar, name columns, as in '| unit + state:year'. Make {factor.expr} a "
                "column first."
            )
        return str(found)

    return [[name(factor) for factor in term.factors] for term in terms if term.degree]


def _refuse_slips(text: str, names: list[Any]) -> None:
    """In a formula ``x**2`` and ``x*x`` cross x with itself, which leaves x."""
    import formulaic

    try:
        tokens = [*formulaic.parser.DefaultFormulaParser(include_intercept=False).get_tokens(text)]
    except (formulaic.errors.FormulaicError, SyntaxError):
        return  # the parser will say why
    words = [f"`{t}`" if t.kind.value == "name" and " " in str(t) else str(t) for t in tokens]
    if any(re.fullmatch(r"[-+~]*\.[-+]*", word) for word in words):
        raise ValueError(
            f"The formula {text!r} has a dot, which would take in the AI's columns too. Name the "
            f"covariates, as in 'y ~ a + b'. The columns are {listing(names)}."
        )
    for at in range(1, len(words) - 1):
        base, operator, power = _operand_before(tokens, words, at), words[at], words[at + 1]
        if operator.endswith("-") and power.startswith("offset("):
            raise ValueError(f"A minus would drop {power}. Write + offset(-{power[6:]}).")
        if operator == "^" and "|" in words[:at]:
            raise ValueError(f"For an effect of each {base} in each {power}, write {base}:{power}.")
        if base and (operator in ("**", "^") or (operator in ("*", ":") and power == base)):
            wanted = f"I({base}**{power if operator in ('**', '^') else 2})"
            raise ValueError(
                f"In a formula, {base}{operator}{power} crosses {base} with itself, and the power "
                f"vanishes. Write {wanted}."
            )


def _operand_before(tokens: list[Any], words: list[str], at: int) -> str | None:
    """What stands before an operator, unless it is a bracket with several factors to cross."""
    if words[at - 1] != ")":
        return words[at - 1]
    start = max((i for i in range(at) if words[i] == "("), default=0)
    factors = [token for token in tokens[start:at] if token.kind.value in ("name", "python")]
    is_innermost = ")" not in words[start : at - 1]
    return "".join(words[start:at]) if len(factors) == 1 and is_innermost else None


def _tree(parsed: Any, names: list[Any]) -> ast.expr | None:
    """A factor as Python reads it, with `a b` spelled Q('a b')."""
    if parsed.eval_method.value == "lookup":
        return None
    code = QUOTED.sub(lambda match: f"Q({match[1]!r})" if match[1] else match[0], parsed.expr)
    tree = ast.parse(code, mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (dotted := ast.unparse(node)) in names:
            mended = parsed.expr.replace(dotted, f"`{dotted}`")
            raise ValueError(f"In {parsed.expr}, Python reads the dot in {dotted}. Write {mended}.")
        is_caret = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor)
        if is_caret and any(isinstance(side, ast.Constant) for side in ast.iter_child_nodes(node)):
            mended = parsed.expr.replace(" ^ ", "**")
            raise ValueError(f"In {parsed.expr}, ^ is not a power. Write {mended}.")
    return tree


def _is_quoted_name(node: ast.AST) -> TypeGuard[ast.Call]:
    is_q = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Q"
    return is_q and any(isinstance(part, ast.Constant) for part in ast.iter_child_nodes(node))


def _name(node: Any) -> str | None:
    """The name that a node is, if it is one."""
    if _is_quoted_name(node):
        return str(ast.literal_eval(node.args[0]))
    return node.id if isinstance(node, ast.Name) else None


def names_in(tree: ast.AST) -> dict[str, bool]:
    """Each name in an expression, and whether it is only ever called."""
    functions = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    found: dict[str, bool] = {}
    for node in ast.walk(tree):
        if (name := _name(node)) is not None:
            found[name] = found.get(name, True) and node in functions
    return found


def _is_column(value: Any, rows: int) -> bool:
    is_array = isinstance(value, pd.Series | pd.Categorical | np.ndarray | list)
    return is_array and getattr(value, "ndim", 1) == 1 and len(value) == rows

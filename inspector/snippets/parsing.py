"""From a snippet's text to its set-up and result, with `&&` split into clauses."""

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass

from inspector.snippets.errors import SnippetError

_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | '{3} (?:\\.|[^\\])*? '{3} | "{3} (?:\\.|[^\\])*? "{3}
    | ' (?:\\.|[^\\'\n])* '     | " (?:\\.|[^\\"\n])* "
    | && | [(\[{] | [)\]}]
    """,
    re.VERBOSE | re.DOTALL,
)
_BLANK = re.compile(r"(?:\s|\#[^\n]*+)*+")


@dataclass(frozen=True)
class Clause:
    setup: tuple[ast.stmt, ...]
    result: ast.expr

    def module(self) -> ast.Module:
        return ast.Module([*self.setup, ast.Expr(self.result)], [])

    def idle_lines(self) -> tuple[int, ...]:
        """Set-up lines that work out a condition or a value and drop it: a join was forgotten."""
        return tuple(
            line.lineno
            for line in self.setup
            if isinstance(line, ast.Expr) and _is_only_a_value(line.value)
        )


def parse(code: str) -> list[Clause]:
    """Return a clause for each part of the last expression between `&&`."""
    code = textwrap.dedent(code.replace("\r\n", "\n").replace("\r", "\n"))
    first, *others = _split(code)
    statements = _statements(first)
    if not statements:
        raise SnippetError("The snippet is empty. Write an expression.")
    *setup, last = statements
    if not isinstance(last, ast.Expr | ast.Return) or last.value is None:
        remedy = "End the snippet with the expression that is its result."
        if others:
            remedy = "`&&` belongs in the last expression; use `and` here."
        elif isinstance(last, ast.Assign):
            remedy += " To compare, write `==`."
        raise SnippetError(f"This line is a statement, which has no value. {remedy}", last.lineno)
    results = [last.value, *(_expression(text) for text in others)]
    if not others:
        return [Clause(tuple(setup), last.value)]
    return [Clause(_needed(setup, result), result) for result in results]


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _is_only_a_value(node: ast.expr) -> bool:
    if any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node)):
        return False
    if isinstance(node, ast.BoolOp):  # `seen or log(x)` is written for its effect.
        return _is_only_a_value(node.values[-1])
    return isinstance(node, ast.Compare | ast.Subscript | ast.UnaryOp | ast.BinOp | ast.Dict)


def _split(code: str) -> list[str]:
    """Cut at `&&`. Each later piece is bracketed, and padded to keep its line numbers."""
    joins: list[tuple[int, tuple[int, ...]]] = []
    opened: list[int] = []
    closed_at: dict[int, int] = {}
    for token in _TOKEN.finditer(code):
        if token[0] == "&&":
            joins.append((token.start(), tuple(opened)))
        elif token[0] in "([{":
            opened.append(token.start())
        elif token[0] in ")]}" and opened:
            closed_at[opened.pop()] = token.start()
    if not joins:
        return [code]

    around = joins[0][1]
    for start, brackets in joins:
        if brackets != around or (brackets and not _wraps_the_result(code, brackets, closed_at)):
            raise SnippetError(
                "`&&` joins whole clauses, so it cannot stand inside brackets. Use `and` here.",
                code.count("\n", 0, start) + 1,
            )
    starts = [start for start, _ in joins]
    ends = [*starts[1:], closed_at[around[0]] if around else len(code)]
    pieces = [code[: starts[0]].rstrip().removesuffix("\\") + ("\n)" if around else "")]
    for start, end in zip(starts, ends, strict=True):
        lines_before = code.count("\n", 0, start)
        if _BLANK.fullmatch(code, start + 2, end) or _BLANK.fullmatch(pieces[0]):
            raise SnippetError("`&&` needs a condition on each side.", lines_before + 1)
        pieces.append("\n" * lines_before + f"({code[start + 2 : end]}\n)")
    return pieces


def _wraps_the_result(code: str, brackets: tuple[int, ...], closed_at: dict[int, int]) -> bool:
    start = brackets[0]
    begins_a_line = code[start] == "(" and code[:start].rpartition("\n")[2] == ""
    ends_the_code = start in closed_at and _BLANK.fullmatch(code, closed_at[start] + 1)
    return len(brackets) == 1 and begins_a_line and bool(ends_the_code)


def _statements(text: str) -> list[ast.stmt]:
    try:
        return _parse(text).body
    except SnippetError:
        # The last expression may span lines without brackets of its own.
        lines = text.split("\n")
        for start in reversed(range(max(0, len(lines) - 30), len(lines) - 1)):
            if lines[start][:1] in ("", " ", "\t", "#"):  # No expression starts here.
                continue
            head, tail = "".join(line + "\n" for line in lines[:start]), "\n".join(lines[start:])
            try:
                return _parse(f"{head}({tail}\n)").body
            except SnippetError:
                continue
        raise


def _expression(text: str) -> ast.expr:
    body = _parse(text).body
    if len(body) != 1 or not isinstance(body[0], ast.Expr):
        raise SnippetError("`&&` belongs in the last expression.", body[0].lineno)
    return body[0].value


def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # '\d' and the like.
            return ast.parse(text)
    except SyntaxError as error:
        hint = " Python's word for `||` is `or`." if "||" in (error.text or "") else ""
        raise SnippetError(f"SyntaxError: {error.msg.rstrip('.')}.{hint}", error.lineno) from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise SnippetError(f"The snippet cannot be parsed: {error}.") from error


def _needed(setup: list[ast.stmt], result: ast.expr) -> tuple[ast.stmt, ...]:
    """Drop what only other clauses use, as it may read their generations."""
    kept = list(setup)
    for statement in reversed(setup):
        if isinstance(statement, ast.FunctionDef):
            defined = {statement.name}
        elif isinstance(statement, ast.Assign) and "data" in names_in(statement.value):
            defined = set().union(*map(names_in, statement.targets))
        else:
            continue
        others = [other for other in kept if other is not statement]
        if not any(defined & names_in(node) for node in (*others, result)):
            kept = others
    return tuple(kept)

"""Turns CUDA source into C++ for the model. Every line keeps its number."""

import re

COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'""", re.DOTALL)
LAUNCH = re.compile(
    r"(?<![\w:])(?P<kernel>[\w:]+(?:\s*<[^;(){}<>]*(?:<[^;(){}<>]*>[^;(){}<>]*)*>)?)"
    r"(?P<gap>\s*)<<<(?P<configuration>[^;]*?)>>>(?=[\s\\]*\()")
# A declaration with no parenthesis before its end or its initializer is a variable's.
VARIABLE = re.compile(r"\b__(?:device|constant)__(?=(?:(?!\bconst\b|\bextern\b)[^();={#])*[;=])")


def without_comments_and_literals(source: str) -> str:
    return COMMENT_OR_LITERAL.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), source)


def translate_launches(source: str) -> str:
    for launch in reversed(list(LAUNCH.finditer(without_comments_and_literals(source)))):
        kernel, gap, configuration = (source[slice(*launch.span(part))] for part in LAUNCH.groupindex)
        name = " ".join(launch["kernel"].split())
        call = f'cudaModelConfigure("{name}", {kernel},{gap} {configuration})'
        source = source[:launch.start()] + call + source[launch.end():]
    return source


def translate_variables(source: str) -> str:
    for variable in reversed(list(VARIABLE.finditer(without_comments_and_literals(source)))):
        section = '__attribute__((section("cuda_variables")))'
        source = source[:variable.start()] + section + source[variable.end():]
    return source


def translate(source: str) -> str:
    if "<<<" in source:
        source = translate_launches(source)
    if "__device__" in source or "__constant__" in source:
        source = translate_variables(source)
    return source

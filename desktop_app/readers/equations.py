"""Converts equations in OMML, MathML and LaTeX to linear text, such as "(a+b)/2"."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from desktop_app.readers.inline_marks import format_script

_SIMPLE_OPERAND = re.compile(r"[\w.]*|\([^()]*\)")
_LATEX_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")
_LATEX_SCRIPT = re.compile(r"([_^])\{([^{}]*)\}")
_MAX_LATEX_DEPTH = 8
# Precedes a fraction until its neighbor is known, so that the mixed number 1½ does not become "11/2".
_FRACTION_START = "\ue000"


def format_omml(equation: Element) -> str:
    """Return the text of the Office Math element `equation`."""
    return _separate_fractions(_convert_omml(equation))


def format_mathml(equation: Element) -> str:
    """Return the text of the MathML element `equation`, whose tags have no namespace."""
    return " ".join(_separate_fractions(_convert_mathml(equation)).split())


def format_latex(source: str) -> str:
    """Return `source` with its fractions and scripts in linear form. Other commands are unchanged."""
    for _ in range(_MAX_LATEX_DEPTH):
        source = _LATEX_SCRIPT.sub(
            lambda match: format_script(match[2], "super" if match[1] == "^" else "sub"), source
        )
        source = _LATEX_FRACTION.sub(lambda match: _format_fraction(match[1], match[2]), source)
    return _separate_fractions(source)


def _separate_fractions(text: str) -> str:
    text = re.sub(rf"(?<![\w)]){_FRACTION_START}|{_FRACTION_START}(?![\w(])", "", text)
    return text.replace(_FRACTION_START, " ")


def _group_operand(text: str) -> str:
    return text if _SIMPLE_OPERAND.fullmatch(text := text.strip()) else f"({text})"


def _format_fraction(numerator: str, denominator: str) -> str:
    return f"{_FRACTION_START}{_group_operand(numerator)}/{_group_operand(denominator)}{_FRACTION_START}"


def _format_root(radicand: str, degree: str = "") -> str:
    return f"{format_script(degree, 'super')}√{_group_operand(radicand)}"


def _format_scripts(subscript: str, superscript: str) -> str:
    return format_script(subscript, "sub") + format_script(superscript, "super")


def _convert_omml(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag == "del" or tag.endswith("Pr"):
        return ""
    texts = [_convert_omml(child) for child in element]
    arguments = {child.tag: text for child, text in zip(element, texts, strict=True)}
    base = arguments.get("e", "")

    def get_option(name: str, default: str) -> str:
        option = element.find(f"{tag}Pr/{name}")
        return default if option is None else option.get("val", "")

    scripts = _format_scripts(arguments.get("sub", ""), arguments.get("sup", ""))
    match tag:
        case "f":
            return _format_fraction(arguments.get("num", ""), arguments.get("den", ""))
        case "sSub" | "sSup" | "sSubSup":
            return base + scripts
        case "sPre":
            return scripts + base
        case "limLow" | "limUpp":
            return base + format_script(arguments.get("lim", ""), "sub" if tag == "limLow" else "super")
        case "rad":
            return _format_root(base, arguments.get("deg", ""))
        case "nary":
            return f"{get_option('chr', '∫')}{scripts} {base}"
        case "d":
            content = get_option("sepChr", "|").join(filter(None, texts))
            return get_option("begChr", "(") + content + get_option("endChr", ")")
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(filter(None, texts))
        case "mr" | "func":
            return " ".join(filter(None, texts))
    return "".join(texts)


def _convert_mathml(element: Element) -> str:
    if element.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    texts: Sequence[str] = [_convert_mathml(child) for child in element]
    match element.tag, texts:
        case "mfrac", [numerator, denominator]:
            return _format_fraction(numerator, denominator)
        case "msup" | "mover", [base, superscript]:
            return base + _format_scripts("", superscript)
        case "msub" | "munder", [base, subscript]:
            return base + _format_scripts(subscript, "")
        case "msubsup" | "munderover", [base, subscript, superscript]:
            return base + _format_scripts(subscript, superscript)
        case "mroot", [radicand, degree]:
            return _format_root(radicand, degree)
        case "mtext", _:
            return element.text or ""
        case "mi", _ if len(name := (element.text or "").strip()) > 2:  # a word or a function name
            return f" {name} "
        case "mspace", _:
            return " "
        case "msqrt", _:
            return _format_root("".join(texts))
        case "mfenced", _:
            return element.get("open", "(") + ",".join(texts) + element.get("close", ")")
        case "mtable" | "mtr", _:
            return ("; " if element.tag == "mtable" else " ").join(texts)
    return (element.text or "").strip() + "".join(texts)

"""Colors, fonts and icons of the light and dark themes."""

from functools import cache

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from desktop_app.paths import get_resource_path
from desktop_app.ui.style_sheet import STYLE_SHEET

_COLORS = {  # light, dark
    "page": ("#f8f7f3", "#191d1b"),
    "sidebar": ("#eeede6", "#131615"),
    "surface": ("#ffffff", "#212624"),
    "hover": ("#e9e9e2", "#2a302d"),
    "line": ("#deded5", "#333a36"),
    "strong_line": ("#bcc0b7", "#505a54"),
    "text": ("#1e2823", "#e5eae6"),
    "muted": ("#5f6b64", "#9ba7a0"),
    "accent": ("#256f4d", "#6cc79c"),
    "accent_hover": ("#1c5b3e", "#86d6b0"),
    "on_accent": ("#ffffff", "#10231a"),
    "soft": ("#deece2", "#24382e"),
    "mark": ("#fce9a9", "#5a4c1c"),
    "current_mark": ("#f8c85a", "#8a6712"),
    "warning": ("#8a5300", "#e9b765"),
    "soft_warning": ("#faf0d9", "#372f1d"),
    "soft_danger": ("#fbe3df", "#472724"),
    "danger": ("#b0362b", "#f0948a"),
}
colors = {name: light for name, (light, _) in _COLORS.items()}
_HAN_FONTS = ["PingFang SC", "Microsoft YaHei UI", "Noto Sans CJK SC", "Source Han Sans SC"]


def get_color(name: str) -> QColor:
    return QColor(colors[name])


def create_font(pixel_size: int = 14, bold: bool = False) -> QFont:
    result = QApplication.font()
    result.setPixelSize(pixel_size)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def initialize_style(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(get_resource_path("icons/leafmark.svg"))))
    system_family = app.font().family()
    # Without a configured desktop font Qt falls back to DejaVu, which is too wide for lists.
    is_fallback_font = system_family in ("Sans Serif", "DejaVu Sans")
    installed = set(QFontDatabase.families())
    latin_families: list[str] = [
        name for name in ("Inter", "Noto Sans") if is_fallback_font and name in installed
    ] or [system_family]
    base = create_font()
    # Naming a Simplified font keeps Japanese letterforms out of Chinese text.
    base.setFamilies(latin_families + [name for name in _HAN_FONTS if name in installed])
    app.setFont(base)


def apply_theme(app: QApplication, theme_name: str) -> None:
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = theme_name == "dark" or (theme_name == "system" and system_dark)
    colors.update({name: pair[dark] for name, pair in _COLORS.items()})
    role = QPalette.ColorRole
    palette = QPalette(get_color("surface"), get_color("page"))
    for name, roles in {
        "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "surface": (role.Base, role.ToolTipBase),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Link, role.Accent),
        "on_accent": (role.HighlightedText,),
    }.items():
        for value in roles:
            palette.setColor(value, get_color(name))
    app.setPalette(palette)
    icons = get_resource_path("icons").as_posix()
    app.setStyleSheet("")  # replacing a style sheet without clearing it is four times slower
    app.setStyleSheet(STYLE_SHEET.substitute(colors, icons=icons, theme="dark" if dark else "light"))
    for widget in app.allWidgets():
        if isinstance(widget, QAbstractButton) and (icon_name := widget.property("icon_name")):
            set_icon(widget, icon_name, widget.property("color_name"))


def set_icon(button: QAbstractButton, icon_name: str, color_name: str = "muted") -> None:
    """Set the icon of `button`, and store its name so that `apply_theme` can recolor it."""
    button.setProperty("icon_name", icon_name)
    button.setProperty("color_name", color_name)
    button.setIcon(get_icon(icon_name, color_name))


def get_icon(icon_name: str, color_name: str = "muted") -> QIcon:
    return _render_icon(icon_name, colors[color_name], colors["accent"])


def draw_icon(painter: QPainter, area: QRectF, icon_name: str, color_name: str) -> None:
    _create_renderer(icon_name, colors[color_name]).render(painter, area)


def _create_renderer(icon_name: str, color: str) -> QSvgRenderer:
    svg = get_resource_path(f"icons/{icon_name}.svg").read_bytes()
    return QSvgRenderer(QByteArray(svg.replace(b"currentColor", color.encode())))


@cache
def _render_icon(icon_name: str, color: str, checked_color: str) -> QIcon:
    result = QIcon()
    for state, value in ((QIcon.State.Off, color), (QIcon.State.On, checked_color)):
        for size in (18, 36, 54):
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                _create_renderer(icon_name, value).render(painter)
            result.addPixmap(pixmap, QIcon.Mode.Normal, state)
    return result

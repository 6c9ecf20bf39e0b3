"""The Qt style sheet. A widget's `variant` property selects its style; $names are theme colors."""

from string import Template

STYLE_SHEET = Template("""
QMainWindow, QDialog { background: $page; }
QToolTip { background: $surface; color: $text; border: 1px solid $strong_line; padding: 4px 6px; }
QScrollArea, QAbstractItemView, QTextBrowser { background: transparent; border: none; outline: none; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QSplitter::handle { background: transparent; }

*[variant=sidebar] { background: $sidebar; border-right: 1px solid $line; }
*[variant=card] { background: $surface; border: 1px solid $line; border-radius: 10px; }
*[variant=floating] { background: $surface; border: 1px solid $strong_line; }
*[variant=drop] { background: $surface; border: 2px dashed $strong_line; border-radius: 14px; }
*[variant=rule] { background: $line; min-height: 1px; max-height: 1px; }
*[variant=aside] { border: none; border-right: 1px solid $line; }
*[variant=page_view] { background: $hover; }
*[variant=notice] { background: $soft_warning; border-radius: 8px; }
*[variant=offer] { background: $soft; border-radius: 8px; }
*[variant=quote] { border: none; border-left: 3px solid $current_mark; }
*[variant=toast] { background: $surface; border: 1px solid $strong_line; border-radius: 10px; }

QLabel { color: $text; }
QLabel[variant=display] { font-size: 28px; font-weight: 600; }
QLabel[variant=title] { font-size: 21px; font-weight: 600; }
QLabel[variant=heading] { font-size: 16px; font-weight: 600; }
QLabel[variant=strong] { font-weight: 600; }
QLabel[variant=muted] { color: $muted; }
QLabel[variant=small] { color: $muted; font-size: 12px; }
QLabel[variant=warning] { color: $warning; font-size: 13px; }
QLabel[variant=code] { color: $accent; background: $soft; border-radius: 5px; padding: 3px 8px;
    font-size: 13px; }
QLabel[variant=bubble] { background: $soft; border-radius: 12px; padding: 9px 14px; font-size: 15px; }

QPushButton { color: $text; background: $surface; border: 1px solid $strong_line; border-radius: 7px;
    padding: 5px 12px; min-height: 20px; outline: none; }
QPushButton:hover { background: $hover; }
QPushButton::menu-indicator { image: none; width: 0; }
QPushButton[variant=primary] { color: $on_accent; background: $accent; border-color: $accent;
    font-weight: 600; }
QPushButton[variant=primary]:hover { background: $accent_hover; }
QPushButton[variant=quiet], QPushButton[variant=icon], QPushButton[variant=source], QPushButton[variant=nav],
QPushButton[variant=tab] { color: $muted; background: transparent; border-color: transparent; }
QPushButton[variant=quiet] { padding: 3px 8px; font-size: 13px; }
QPushButton[variant=icon] { padding: 4px 5px; }
QPushButton[variant=source] { padding: 3px 6px; font-size: 13px; text-align: left; }
QPushButton[variant=nav] { color: $text; text-align: left; padding: 7px 10px; }
QPushButton[variant=quiet]:hover, QPushButton[variant=icon]:hover, QPushButton[variant=source]:hover,
QPushButton[variant=tab]:hover { background: $hover; color: $text; }
QPushButton[variant=nav]:hover { background: $line; }
QPushButton[variant=nav]:checked { background: $surface; color: $accent; font-weight: 600; }
QPushButton[variant=quiet]:checked, QPushButton[variant=icon]:checked, QPushButton[variant=tab]:checked {
    background: $soft; color: $accent; }
QPushButton[variant=chip] { color: $accent; background: $soft; border-color: $soft; border-radius: 13px;
    padding: 3px 10px; font-size: 13px; }
QPushButton[variant=filter] { color: $muted; border-color: $line; border-radius: 13px; font-size: 13px;
    padding: 3px 22px 3px 8px; }
QPushButton[variant=filter][active=true] { color: $accent; background: $soft; border-color: $soft; }
QPushButton[variant=filter]::menu-indicator { image: url("$icons/arrow-grey.svg"); width: 14px; height: 14px;
    subcontrol-position: right center; right: 8px; }
QPushButton:focus, QPushButton[variant]:focus, QPushButton[variant=filter][active=true]:focus {
    border-color: $accent; }
QPushButton[variant=primary]:focus { border-color: $text; }
QPushButton:disabled, QPushButton[variant]:disabled { color: $strong_line; }
QPushButton[variant=primary]:disabled { color: $muted; background: $line; border-color: $line; }

QLineEdit, QPlainTextEdit, QComboBox, QDateEdit { color: $text; background: $surface;
    border: 1px solid $strong_line; border-radius: 7px; padding: 5px 8px; min-height: 20px; }
QLineEdit[variant=query] { font-size: 16px; border-radius: 10px; padding: 9px 8px; }
QLineEdit[variant=bare], QLineEdit[variant=bare]:focus { font-size: 15px; border: none;
    background: transparent; }
QLineEdit:focus, QPlainTextEdit:focus, QComboBox:focus, QDateEdit:focus { border-color: $accent; }
QComboBox { padding-right: 24px; combobox-popup: 0; }
QComboBox::drop-down, QDateEdit::drop-down { border: none; width: 26px; }
QComboBox::down-arrow, QDateEdit::down-arrow { image: url("$icons/arrow-grey.svg"); width: 16px;
    height: 16px; }
QComboBox QAbstractItemView, QCalendarWidget QAbstractItemView, QFileDialog QAbstractItemView {
    background: $surface; border: 1px solid $line; selection-background-color: $soft;
    selection-color: $text; }

QCheckBox { color: $text; spacing: 8px; outline: none; }
QCheckBox:focus { color: $accent; }
QCheckBox::indicator { width: 16px; height: 16px; border: 1px solid $strong_line; border-radius: 5px;
    background: $surface; }
QCheckBox::indicator:checked { background: $accent; border-color: $accent;
    image: url("$icons/tick-$theme.svg"); }
QCheckBox::indicator:focus { border-color: $text; }

QMenu { background: $surface; border: 1px solid $strong_line; padding: 5px; }
QMenu::item { color: $text; padding: 6px 20px 6px 10px; border-radius: 5px; }
QMenu::item:selected { background: $soft; }
QMenu::item:disabled { color: $strong_line; }
QMenu::icon, QMenu::indicator { left: 6px; }
QMenu::separator { height: 1px; background: $line; margin: 5px 4px; }

QListWidget::item { color: $text; padding: 7px 8px; border-radius: 7px; }
QTreeView::item { color: $text; padding: 6px 4px; }
QListWidget::item:hover, QTreeView::item:hover { background: $hover; }
QListWidget::item:selected, QTreeView::item:selected { background: $soft; color: $text; }
QListView[variant=outline] { margin: 6px; }
QListView[variant=outline]::item { color: $text; padding: 5px 8px; border-radius: 6px; }
QListView[variant=outline]::item:hover { background: $hover; }
QListView[variant=outline]::item:selected { background: $soft; }
QTableView { background: $surface; border: 1px solid $line; gridline-color: $line; font-size: 13px;
    selection-background-color: $soft; selection-color: $text; }
QTableView:focus { border-color: $accent; }
QTableView::item { padding: 3px 6px; }
QTableView::item:selected { background: $soft; color: $text; }
QHeaderView::section { color: $muted; background: $surface; border: none; border-bottom: 1px solid $line;
    padding: 6px; font-size: 12px; }

QProgressBar { background: $line; border: none; border-radius: 2px; min-height: 5px; max-height: 5px; }
QProgressBar::chunk { background: $accent; border-radius: 2px; }

QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $strong_line; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 32px; }
QScrollBar::handle:horizontal { min-width: 32px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page, QAbstractScrollArea::corner { background: transparent; }
""")

# PyInstaller specification. build.py runs it after staging the models, llama.cpp and the icon in build/app/.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

SPEC_DIRECTORY = Path(SPECPATH)
PROJECT_ROOT = SPEC_DIRECTORY.parent.parent
STAGING_DIRECTORY = PROJECT_ROOT / "build" / "app"
sys.path[:0] = [str(SPEC_DIRECTORY), str(PROJECT_ROOT)]

from licences import write_licences

from desktop_app import __version__

# Model conversion and training libraries, optional imports of dependencies, and readline, which is GPL.
EXCLUDED_MODULES = """torch transformers sentence_transformers onnx onnxruntime.transformers onnxruntime.quantization
safetensors scipy sklearn sympy networkx pandas hf_xet tkinter readline pytest _pytest hypothesis mypy
setuptools pkg_resources jieba.analyse jieba.lac_small""".split()
# Qt's GTK theme and embedded platform plugins with their shared libraries, and unused data files.
EXCLUDED_FILE_PATTERNS = """qgtk3 libatk libcairo libgdk libpango libpixman eglfs EglFS EglFs libqvnc jieba/lac_small
jieba/analyse _flight pyarrow/include""".split()


def is_excluded_file(destination):
    return any(pattern in Path(destination).as_posix() for pattern in EXCLUDED_FILE_PATTERNS)


source_paths = [file.relative_to(PROJECT_ROOT).with_suffix("") for file in (PROJECT_ROOT / "desktop_app").rglob("*.py")]
application_modules = [".".join(path.parts).removesuffix(".__init__") for path in source_paths]
analysis = Analysis(
    [str(SPEC_DIRECTORY / "launch.py")],
    pathex=[str(STAGING_DIRECTORY / "llama"), str(PROJECT_ROOT)],
    # Child process entry points, readers and Whoosh's codecs are imported dynamically.
    hiddenimports=application_modules + collect_submodules("whoosh.codec"),
    datas=[
        (PROJECT_ROOT / "resources", "desktop_app/resources"),
        (STAGING_DIRECTORY / "models", "desktop_app/resources/models"),
        *collect_data_files("rapidocr"),
        *collect_data_files("opencc", excludes=["**/bin", "**/include", "**/*.a", "**/*.lib"]),
        *collect_data_files("chardet"),
        *collect_data_files("pypinyin", includes=["pinyin_dict.json"]),
        *copy_metadata("lancedb"),
    ],
    binaries=[
        (file, "llama_cpp/lib")
        for file in (STAGING_DIRECTORY / "llama" / "llama_cpp" / "lib").iterdir()
        if file.suffix != ".lib"
    ],
    excludes=EXCLUDED_MODULES,
)
for files in (analysis.binaries, analysis.datas):
    files[:] = [entry for entry in files if not is_excluded_file(entry[0])]
# A Python build may bring newer libraries than the system's, such as OpenSSL and Expat, and need those.
python_libraries = {file.name: str(file) for file in Path(sys.base_prefix, "lib").glob("lib*.so.*")}
analysis.binaries[:] = [(name, python_libraries.get(name, source), kind) for name, source, kind in analysis.binaries]
write_licences(analysis, STAGING_DIRECTORY / "THIRD-PARTY-LICENCES.txt")

archive = PYZ(analysis.pure)
icon = None if sys.platform == "linux" else str(STAGING_DIRECTORY / "leafmark.png")


def create_executable(name, console):
    # Force UTF-8 mode, because desktop launchers often leave the locale unset.
    options = [("X utf8", None, "OPTION")]
    return EXE(archive, analysis.scripts, options, exclude_binaries=True, name=name, console=console, icon=icon)


executables = [create_executable("leafmark", console=sys.platform != "darwin")]
if sys.platform == "win32":
    executables.append(create_executable("leafmark-window", console=False))
collection = COLLECT(*executables, analysis.binaries, analysis.datas, name="leafmark")
if sys.platform == "darwin":
    plist = {"LSMinimumSystemVersion": "14.0", "NSHighResolutionCapable": True}
    BUNDLE(collection, name="Leafmark.app", icon=icon, version=__version__, info_plist=plist)

"""The one rule for what a build may hold: code, known kinds of asset, and what a project lists."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from dulwich.ignore import IgnoreFilter

from mini_ecs.data import FileError
from mini_ecs.shipping._gitignore import GitIgnore

CODE = {".py", ".so", ".pyd", ".dll", ".dylib"}
MEDIA = {
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tga", ".qoi", ".svg", ".ico"),
    *(".wav", ".ogg", ".mp3", ".flac", ".opus", ".mid", ".midi", ".mod", ".xm", ".it", ".s3m"),
    *(".ttf", ".otf", ".fnt", ".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".ldtk"),
    *(".glsl", ".vert", ".frag"),
}
_DATA = {".json", ".toml", ".txt", ".csv", ".xml", ".yaml", ".yml", ".npy", ".npz", ".mo", ".typed"}
_LICENCE = re.compile(r"(licen[cs]e|copying|notice|credits)([-_]\w+)?(\.md)?", re.IGNORECASE)
# A game's own data may be called so too, so a project can list these.
_PRIVATE_FOLDER = re.compile(r"saves?|saved?.?games|crashes|secrets|credentials|private", re.I)
_PRIVATE_NAME = re.compile(
    r"secret|credential|passw|token|api.?key|service.?account|\.env\."
    r"|^(auto|quick)?(save(.?(game|data|file))?|slot)[-_ ]?\d*\.",
    re.IGNORECASE,
)
_KEY_NAME = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519).*|butler_creds|(credentials|client_secret.*)\.json"
    r"|.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)",
    re.IGNORECASE,
)
_KEY_TEXT = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\[nr])+[\w+/]|PuTTY-User-Key-File-\d+: \w"
    rb"|AGE-SECRET-KEY-1\w{20}|discord(app)?\.com/api/webhooks/\d+/[\w-]{20}"
    rb'|"client_secret": ?"[\w-]{8}'
    # The tokens of AWS, GitHub, GitLab, PyPI, Slack, Stripe, Google and language models, but not
    # within base64.
    rb"|(?<![\w+/-])((AKIA[A-Z0-9]{16}|AIza[\w-]{35})(?![\w+/=])"
    rb"|(gh[opsu]_|github_pat_|glpat-|pypi-AgE|xox[bp]-|sk_live_|sk-(proj|ant)-)[\w-]{20})"
)
_SEARCHED_BYTES = 1_000_000


class Reason(StrEnum):
    """Why a file is left out."""

    KEY = "like a key"
    NEVER = "hidden, an environment or a build"
    EXCLUDED = "excluded by pyproject.toml"
    IGNORED = "in .gitignore"
    UNUSED = "not named by the game"
    PRIVATE = "named like a save or a secret"
    UNKNOWN = "not a known kind of asset"


class Rule:
    """Judges a project's files.

    Args:
        folder: The top of the project. Every file is inside it.
        include: The project's patterns, in the syntax of `.gitignore`.
    """

    def __init__(self, folder: Path, include: Sequence[str]) -> None:
        self.include = include
        self._folder = folder
        self._include = IgnoreFilter(map(os.fsencode, include))
        self._matched: set[bytes] = set()
        self._gitignore = GitIgnore(folder)

    def has_matched(self, pattern: str) -> bool:
        """Whether a pattern of `include` has matched any file so far."""
        return os.fsencode(pattern) in self._matched

    def judge(self, path: Path, *, listed: bool, stray: bool) -> Reason | None:
        """Return why a file is left out, or None if it ships.

        Args:
            path: The file.
            listed: Whether the project asks for it in some other way than `include`.
            stray: Whether it only happens to lie beside a one-file game.
        """
        reason = None if listed else self._unless_listed(path, stray)
        listable = reason in (None, Reason.UNKNOWN, Reason.PRIVATE)
        return Reason.KEY if listable and is_key(path) else reason

    def _unless_listed(self, path: Path, stray: bool) -> Reason | None:
        relative, suffix = path.relative_to(self._folder), path.suffix.lower()
        # The last pattern for the file decides, or else the last for its nearest folder.
        names = [*(f"{each.as_posix()}/" for each in relative.parents[-2::-1]), relative.as_posix()]
        matching = [pattern for name in names for pattern in self._include.find_matching(name)]
        self._matched.update(each.pattern for each in matching)
        if matching:
            return None if matching[-1].is_exclude else Reason.EXCLUDED
        if self._gitignore.ignores(path):
            return Reason.IGNORED
        if stray:
            return Reason.KEY if _KEY_NAME.fullmatch(path.name) else Reason.UNUSED
        if suffix in CODE or is_asset(path):
            return None
        if _PRIVATE_NAME.search(path.name) or any(map(_PRIVATE_FOLDER.fullmatch, relative.parts)):
            return Reason.PRIVATE
        return None if suffix in _DATA else Reason.UNKNOWN


def is_asset(path: Path) -> bool:
    """Whether a file is a picture, sound, font, map, shader or licence."""
    return path.suffix.lower() in MEDIA or bool(_LICENCE.fullmatch(path.name))


def is_key(path: Path) -> bool:
    """Whether a file looks like a key, by what is in it, its name, or that of what it links to."""
    try:
        with path.open("rb") as file:
            start = file.read(_SEARCHED_BYTES)
    except OSError as error:
        problem = "it links to nothing" if path.is_symlink() else error.strerror
        raise FileError(path, "", f"cannot read it ({problem}); mend or remove it") from error
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # as PowerShell writes a file
        start = start.decode("utf-16", "ignore").encode()
    named = any(_KEY_NAME.fullmatch(each.name) for each in (path, Path(os.path.realpath(path))))
    return bool(_KEY_TEXT.search(start)) or (named and b"-----BEGIN CERTIFICATE" not in start)


def is_private(name: str, path: Path) -> bool:
    """Whether a dependency's file stays out. `name` is its path in the build."""
    # A wheel keeps libraries in a hidden folder, and pip notes a path or a password in the last.
    hidden = any(part.startswith(".") for part in Path(name).parts)
    return path.suffix not in CODE and (hidden or is_key(path) or path.name == "direct_url.json")

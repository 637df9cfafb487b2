"""Which files make up a config. Hydra works out the defaults list, and we read the files.

Its own `compose` would read `007` as 7, and refuse a file that Notepad has saved.
"""

import re
from pathlib import Path

from hydra._internal.config_repository import ConfigRepository
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.default_element import ResultDefault
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pencilzero.base.errors import UserError
from pencilzero.settings import files
from pencilzero.settings.files import ConfigFile


class Composition(ConfigRepository):
    """The files of one config. Groups are found beside the user's file, in `folder`, or in ours."""

    def __init__(self, command: str, path: str | None, folder: str | None) -> None:
        folders = [Path(folder).expanduser(), files.CONFIGS] if folder else [files.CONFIGS]
        self._files: dict[str, ConfigFile] = {}
        self._primary = command if (files.CONFIGS / f"{command}.yaml").exists() else None
        if path:
            self._primary, file = Path(path).name, files.read(path)
            self._files[self._primary] = file
            # A run's folder may be a stranger's, and a group in it could name code.
            folders = [files.CONFIGS] if file.is_stored else [Path(path).parent, *folders]
        elif self._primary:
            self._files[command] = files.read(str(files.CONFIGS / f"{command}.yaml"))
        self.sources = [_Folder(found, self._files) for found in folders]

    def in_order(self, choices: list[str]) -> list[tuple[ConfigFile, str]]:
        """List each file with the group that its keys belong to. Later files win."""
        if not choices and not any(file.defaults for file in self._files.values()):
            return [(file, "") for file in self._files.values()]
        try:
            # A group of the user's, such as `experiment`, may bring ours into the list.
            entries = self._defaults_list(sorted(choices, key=_is_ours))
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            message = str(error).partition("Config search path")[0]
            raise UserError(" ".join(message.split())) from None
        except RecursionError:
            raise UserError("a defaults list includes its own file") from None
        return [(self._files[str(entry.config_path)], entry.package or "") for entry in entries]

    def _defaults_list(self, choices: list[str]) -> list[ResultDefault]:
        """A group that the list lacks is added to it, with no need for Hydra's `+`."""
        parsed = OverridesParser.create().parse_overrides(choices)
        try:
            return create_defaults_list(self, self._primary, parsed, False, False).defaults
        except HydraException as error:
            if not (lacking := re.search(r"use \+(.+?=)", str(error))):
                raise
        return self._defaults_list([f"+{c}" if c.startswith(lacking[1]) else c for c in choices])


def _is_ours(choice: str) -> bool:
    return (files.CONFIGS / choice.partition("=")[0]).is_dir()


class _Folder(FileConfigSource):
    """A source that shows Hydra only each file's defaults list, and keeps the file in `read`."""

    def __init__(self, folder: Path, read: dict[str, ConfigFile]) -> None:
        super().__init__("pencilzero", str(folder))
        self._read = read

    def is_config(self, config_path: str) -> bool:
        return config_path in self._read or Path(files.find(self.path, config_path)).is_file()

    def load_config(self, config_path: str) -> ConfigResult:
        if config_path not in self._read:
            self._read[config_path] = files.read(files.find(self.path, config_path))
        file = self._read[config_path]
        shown = OmegaConf.create({"defaults": file.defaults})
        return ConfigResult(self.provider, self.path, shown, {"package": file.package})

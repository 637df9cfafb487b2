"""The version check that every stored format shares."""

from pencilzero.base.errors import UserError


def check_format(found: object, newest: int, file: object) -> None:
    """Refuse a file that has no version, or one from a later release."""
    if not isinstance(found, int) or found < 1:
        raise UserError(f"{file} has no pencilzero format version")
    if found > newest:
        raise UserError(
            f"{file} has format version {found}, but we read up to {newest}; upgrade pencilzero"
        )

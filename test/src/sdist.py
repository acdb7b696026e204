"""Downloads the source archive of `name==version` into the current folder.

Left alone, `pip download` would run the package's build code to learn its metadata. So it is
stopped at the point where it would unpack the archive.
"""

import os
import shutil
import sys

from pip._internal.cli.main import main
from pip._internal.operations import prepare


def keep(archive: str, *_: object) -> None:
    shutil.copy(archive, ".")
    os._exit(0)


if not hasattr(prepare, "unpack_file"):
    sys.exit("this version of pip cannot be kept from building the package")
vars(prepare)["unpack_file"] = keep
sys.exit(main(["download", "--no-deps", "--no-binary=:all:", sys.argv[1]]))

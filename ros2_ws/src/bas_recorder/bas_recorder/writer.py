"""Writes a rosbag2 folder that is whole after every commit, so that neither a kill nor a full disk spoils it."""

import io
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer
from rosbags.typesys.store import Typestore
from ruamel.yaml import YAML

from bas_recorder.topics import LATCHED, Entry, Topic

FORMAT_VERSION = 1  # of what the topics mean; the messages' definitions are in the bag itself
LIBRARY = "bas format "
_ROSBAG2_VERSION = 8  # the newest that Humble reads
_FOREVER = "{sec: 9223372036, nsec: 854775807}"


def _ending() -> bytes:
    """What makes an MCAP file valid, though without an index."""
    builder = RecordBuilder()
    DataEnd(0).write(builder)
    Footer(0, 0, 0).write(builder)
    return bytes(builder.end()) + MCAP0_MAGIC


class _Pending(io.BytesIO):
    """What is not yet in the file."""

    start = 0

    def tell(self) -> int:
        return self.start + super().tell()

    def take(self) -> bytes:
        data, self.start = self.getvalue(), self.tell()
        self.seek(0)
        self.truncate()
        return data


class BagWriter:
    """After an OSError the bag is closed, and holds what was committed before."""

    def __init__(self, folder: Path, types: Typestore) -> None:
        """`folder` must be empty."""
        self.folder, self._types = folder, types
        self._hash = cache(types.hash_rihs01)
        self.custom = {"bas_format": str(FORMAT_VERSION)}
        self._path = folder / "recording_0.mcap"
        self._file, self._pending = self._path.open("xb", buffering=0), _Pending()
        self._mcap = Writer(self._pending)
        self._mcap.start("ros2", f"{LIBRARY}{FORMAT_VERSION}")
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._first_ns = self._last_ns = 0

    def write(self, entries: Iterable[Entry]) -> None:
        """In order of time."""
        for topic, time_ns, data in entries:
            self._mcap.add_message(self._channels.get(topic) or self._open(topic), time_ns, data, time_ns)
            self._counts[topic] += 1
            self._first_ns, self._last_ns = self._first_ns or time_ns, time_ns

    def commit(self) -> None:
        self._mcap.flush()
        self._append(_ending())
        with suppress(OSError):  # the next message will find the disk full too, and say so
            self._write_metadata(json.dump)  # which is YAML too, and takes no time from the ticks

    def close(self) -> None:
        self._mcap.finish()
        self._append(b"")
        self._file.close()
        yaml = YAML(typ="safe")
        yaml.default_flow_style = False
        self._write_metadata(yaml.dump)

    def _append(self, ending: bytes) -> None:
        """Over the last commit's ending."""
        file, start = self._file, self._pending.start
        rest = memoryview(self._pending.take() + ending)
        try:
            file.seek(start)
            while rest:
                rest = rest[file.write(rest) :]
            os.fdatasync(file)
        except OSError:
            with file, suppress(OSError):
                file.truncate(start + len(_ending()))
                os.pwrite(file.fileno(), _ending(), start)
            raise

    def _open(self, topic: Topic) -> int:
        definition = self._types.generate_msgdef(topic.kind, ros_version=2)[0]
        schema = self._mcap.register_schema(topic.kind, "ros2msg", definition.encode())
        metadata = {"offered_qos_profiles": _qos(topic), "topic_type_hash": self._hash(topic.kind)}
        self._channels[topic] = self._mcap.register_channel(topic.full_name, "cdr", schema, metadata)
        return self._channels[topic]

    def _write_metadata(self, dump: Callable[[Any, IO[str]], None]) -> None:
        def span() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first_ns},
                "duration": {"nanoseconds": self._last_ns - self._first_ns},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": topic.full_name,
                    "type": topic.kind,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": _qos(topic),
                    "type_description_hash": self._hash(topic.kind),
                },
                "message_count": count,
            }
            for topic, count in self._counts.items()
        ]
        information = span() | {
            "version": _ROSBAG2_VERSION,
            "storage_identifier": "mcap",
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [span() | {"path": self._path.name}],
            "topics_with_message_count": topics,
            "custom_data": self.custom,
            "ros_distro": os.environ.get("ROS_DISTRO", "jazzy"),
        }
        partial = self.folder / "metadata.partial"
        try:
            with partial.open("w", encoding="utf-8") as file:
                dump({"rosbag2_bagfile_information": information}, file)
            partial.replace(self.folder / "metadata.yaml")
        finally:
            partial.unlink(missing_ok=True)


def _qos(topic: Topic) -> str:
    """So that `ros2 bag play` latches what was latched."""
    durability = 1 if topic.name in LATCHED else 2
    return (
        f"- {{history: 1, depth: 10, reliability: 1, durability: {durability}, deadline: {_FOREVER}, lifespan: "
        f"{_FOREVER}, liveliness: 1, liveliness_lease_duration: {_FOREVER}, avoid_ros_namespace_conventions: false}}"
    )

"""xdist's own load scheduling, rounded so that a packet's fields stay on one worker."""

from typing import Any

from xdist.scheduler import LoadScheduling  # type: ignore[import-untyped]

from .items import is_field


class WholePackets(LoadScheduling):  # type: ignore[misc]
    """The ledger makes a reply bought once; this makes a function arm run once."""

    def _send_tests(self, node: Any, num: int) -> None:
        while 0 < num < len(self.pending) and self._same_packet(*self.pending[num - 1 : num + 1]):
            num += 1
        super()._send_tests(node, num)

    def _same_packet(self, first: int, second: int) -> bool:
        assert self.collection is not None
        one, other = self.collection[first], self.collection[second]
        return is_field(one) and one.rpartition(".")[0] == other.rpartition(".")[0]

"""The heaviest one-to-one pairing of rows with columns.

scipy's solver takes half a second to import, which is most of what one comparison may take, and it
wants a dense matrix. Labels overlap few other labels, so shortest augmenting paths stay short.
"""

from __future__ import annotations

import heapq
from collections.abc import Mapping, Sequence


def best_assignment(weights: Sequence[Mapping[int, int]]) -> dict[int, int]:
    """`weights[row][column]` is positive, and columns count from 0. Rows that gain nothing are left out."""
    # Row r stays unpaired by taking column -1 - r, which is its own and weighs nothing.
    options = [{**row, -1 - index: 0} for index, row in enumerate(weights)]
    price: dict[int, int] = {}
    owner: dict[int, int] = {}
    held: dict[int, int] = {}
    for newcomer, choices in enumerate(options):
        queue = [(price.get(column, 0) - weight, column, newcomer) for column, weight in choices.items()]
        heapq.heapify(queue)
        reached: dict[int, tuple[int, int]] = {}
        while True:
            loss, column, row = heapq.heappop(queue)
            if column in reached:
                continue
            reached[column] = (loss, row)
            if column not in owner:
                break
            displaced = owner[column]
            base = loss + options[displaced][column] - price.get(column, 0)
            for other, weight in options[displaced].items():
                if other not in reached:
                    heapq.heappush(queue, (base + price.get(other, 0) - weight, other, displaced))
        for visited, (earlier_loss, _) in reached.items():
            price[visited] = price.get(visited, 0) + loss - earlier_loss
        while True:
            row = reached[column][1]
            freed = held.get(row)
            owner[column], held[row] = row, column
            if freed is None:
                break
            column = freed
    return {row: column for row, column in held.items() if column >= 0}

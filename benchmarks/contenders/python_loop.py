"""A vote in plain Python that drops repeated ids, with no history. Arguments: LOGS OUT."""

import csv
import json
import sys
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

seen = set()
ballots = defaultdict(Counter)
last_supported = {}
for path in sorted(Path(sys.argv[1]).glob("*.jsonl")):
    with path.open() as file:
        for line in file:
            event = json.loads(line)
            subject = event["user"]
            if (subject, event["id"]) in seen:
                continue
            seen.add((subject, event["id"]))
            time = datetime.fromisoformat(event["time"])
            for predicate, field in (("export_format", "format"), ("channel", "channel")):
                value = event["input_data"][field].strip().lower()
                ballots[subject, predicate][value] += 1
                key = subject, predicate, value
                last_supported[key] = max(time, last_supported.get(key, time))

with Path(sys.argv[2]).open("w", newline="") as file:
    out = csv.writer(file)
    out.writerow(["subject", "predicate", "object", "evidence_count", "total_count", "last_supported_at"])
    for ballot, votes in ballots.items():
        ((value, count),) = votes.most_common(1)
        if count >= 3 and count * 10 >= votes.total() * 7:
            out.writerow([*ballot, value, count, votes.total(), last_supported[*ballot, value]])

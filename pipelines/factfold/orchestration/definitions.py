"""Everything that Dagster loads."""

import os
from pathlib import Path

import dagster as dg

from factfold.orchestration import assets
from factfold.orchestration.forgetting import forget
from factfold.orchestration.resources import Factfold, Location
from factfold.orchestration.schedules import event_days, nightly, publish_facts
from factfold.sample import DEMO_FOLDER, copy_sample


def find_config() -> Path:
    if given := os.environ.get("FACTFOLD_CONFIG"):
        return Path(given)
    return here if (here := Path("factfold.yaml")).exists() else copy_sample(DEMO_FOLDER)


def definitions_for(config_file: Path, store: Path | str | None = None) -> dg.Definitions:
    location = Location(config_file.resolve(), Path(store).resolve() if store else None)
    config = location.load()
    days = event_days(config)
    return dg.Definitions(
        assets=[
            assets.logs,
            assets.episodes_by(days),
            assets.statements,
            assets.candidate_facts,
            assets.facts,
        ],
        asset_checks=[assets.checks],
        jobs=[publish_facts, forget],
        schedules=[nightly(config, days)],
        resources={"factfold": Factfold(location=location)},
        # The steps share one pipeline, and with it the store's lock and the candidate table.
        executor=dg.in_process_executor,
    )


@dg.definitions
def definitions() -> dg.Definitions:
    return definitions_for(find_config(), os.environ.get("FACTFOLD_STORE"))

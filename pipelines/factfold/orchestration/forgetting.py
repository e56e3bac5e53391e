"""Erasure as a job. Dagster keeps a run's config for good, so whom and what to forget come from files."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import dagster as dg
from pydantic import Field

from factfold.common.names import DEFAULT_TENANT
from factfold.errors import ConfigError
from factfold.orchestration.catalogue import catch_up
from factfold.orchestration.names import Names
from factfold.orchestration.previews import remove_previews
from factfold.orchestration.resources import factfold_of, step_options
from factfold.pipeline.forget import Request, forget_in
from factfold.privacy.subjects import subjects_in


class Erasure(dg.Config):
    subjects_file: str = Field(
        description="A file with one subject on each line, or a CSV file with a `subject` column. It is relative to "
        "factfold.yaml. Name it after no one."
    )
    tenant: str = DEFAULT_TENANT
    fact_id: str | None = Field(
        default=None,
        description="Only the fact with this id. Dagster keeps it, and it is a hash of the value.",
    )
    predicate: str | None = Field(default=None, description="Only this predicate.")
    entity: str | None = Field(
        default=None,
        description="Only for this entity or context. Dagster keeps it, so give a name in `entity_file`.",
    )
    entity_file: str | None = Field(default=None, description="Only for the entity that this file holds.")
    value_file: str | None = Field(
        default=None, description="Only the predicate's value that this file holds."
    )
    opt_out: bool = Field(default=False, description="Ignore the subjects' future events too.")
    confirm: bool = Field(
        default=False, description="Erase. Without this, the run counts what would go, and fails."
    )


def forget_job(names: Names, days: dg.DailyPartitionsDefinition) -> dg.JobDefinition:
    @dg.op(name=names.of("erase"), **step_options(names))
    def erase(context: dg.OpExecutionContext, config: Erasure) -> Iterator[dg.Output[None]]:
        factfold = factfold_of(context, names)
        with factfold.pipeline(
            context,
            create=config.opt_out,
            is_preview=not config.confirm,
            is_erasure=config.confirm,
            is_last=True,
        ) as pipeline:
            folder = factfold.location.config_file.parent
            listed = _content(folder, config.subjects_file, "subjects_file")
            request = Request(
                subjects_in(listed, pipeline.config, config.tenant, "`subjects_file`"),
                config.tenant,
                config.predicate,
                is_opt_out=config.opt_out,
                value=_text(folder, config.value_file, "value_file"),
                entity=config.entity
                if config.entity_file is None
                else _text(folder, config.entity_file, "entity_file"),
                fact_id=config.fact_id,
            )
            receipt = forget_in(pipeline, request, confirmed=config.confirm)
            left = []
            if receipt.erased:
                if remove_previews(context, names.key("facts")):
                    left.append("previews that Dagster has kept")
                catch_up(context, names, days, pipeline)
        readable = {
            "blocked": len(receipt.blocked),
            "owed": len(receipt.owed),
            "cutoff": receipt.cutoff and receipt.cutoff.isoformat(),
            "out_of_reach": [*receipt.out_of_reach, "the subjects file", *left],
        }
        counts = {name: value for name, value in asdict(receipt).items() if not name.startswith("listed_")}
        yield dg.Output(None, metadata=counts | readable)
        if not receipt.erased:
            # A green run would read as an erasure.
            raise dg.Failure(
                f"Nothing was erased. To erase {receipt.events:,} event(s) of {receipt.subjects:,} "
                "subject(s), run again with `confirm: true`.",
                allow_retries=False,
            )
        if receipt.owed:
            raise dg.Failure(f"{len(receipt.owed)} sink(s) are still owed the erasure. See `factfold sinks`.")

    @dg.job(name=names.of("forget"), executor_def=dg.in_process_executor)
    def forget() -> None:
        """Erase people from the store and all its versions."""
        erase()

    return forget


def _content(folder: Path, file: str, setting: str) -> bytes:
    try:
        return (folder / Path(file).expanduser()).read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read `{setting}`: {error.strerror}.") from None


def _text(folder: Path, file: str | None, setting: str) -> str | None:
    try:
        return None if file is None else _content(folder, file, setting).decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise ConfigError(f"`{setting}` is not UTF-8 text.") from None

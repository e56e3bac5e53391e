"""Factfold inside a team's own Dagster project."""

from datetime import timedelta

import dagster as dg
import pytest
from dagster.components.testing import create_defs_folder_sandbox

from factfold.errors import ConfigError
from factfold.orchestration import FactfoldComponent, build_definitions
from factfold.orchestration.schedules import freshness
from tests.orchestration.launching import tick
from tests.project import votes


@pytest.mark.slow
def test_two_configurations_live_beside_a_team_s_own_definitions(project, other_project):
    @dg.asset
    def raw_events():
        project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))

    @dg.asset(deps=[["shop", "facts"]])
    def facts():
        assert project.facts() == [("ana", "csv")]

    other_project.configure(sinks={"copy": {"type": "duckdb", "path": "logs/a.jsonl/copy.duckdb"}})
    other_project.write("logs/a.jsonl", votes("ben", "pdf", "pdf", "pdf"))
    definitions = dg.Definitions.merge(
        dg.Definitions(
            [raw_events, facts], resources={"factfold": "theirs"}, executor=dg.multiprocess_executor
        ),
        build_definitions(project.config_path, name="shop", upstream=["raw_events"]),
        build_definitions(other_project.config_path, name="support"),
    )
    dg.Definitions.validate_loadable(definitions)
    names = {each.name for each in (*definitions.jobs, *definitions.schedules, *definitions.sensors)}
    assert {name.partition("_")[0] for name in names} == {"shop", "support"}
    assert definitions.resolve_assets_def(["shop", "facts"]).op.pool == "shop_factfold"

    keys = [key for key in definitions.resolve_all_asset_keys() if key.path[-1] not in ("logs", "backtest")]
    # With a limit on the pools, each step opens the store anew, as it does in a process of its own.
    with dg.DagsterInstance.ephemeral(settings={"concurrency": {"pools": {"default_limit": 1}}}) as instance:
        result = definitions.resolve_implicit_global_asset_job_def().execute_in_process(
            partition_key="2026-01-02", instance=instance, asset_selection=keys
        )
    assert other_project.facts() == [("ben", "pdf")]
    assert result.asset_materializations_for_node("facts")
    warned = {
        check.asset_key.path[0]: check.description
        for check in result.get_asset_check_evaluations()
        if check.check_name == "no_warnings" and not check.passed
    }
    remedy = "Repair the sink; then run, or `factfold sinks --sync`."
    assert warned == {"support": f"The sink `copy` is behind: FileExistsError. {remedy}"}


# Dagster's loader of components gives these of its own code.
@pytest.mark.filterwarnings("ignore:`parse_obj_as` is deprecated", "ignore::dagster.BetaWarning")
def test_the_component_loads_with_paths_from_its_own_folder(project):
    with create_defs_folder_sandbox() as sandbox:
        attributes = {"config": "../shop.yaml", "name": "shop", "upstream": ["lake/events"]}
        folder = sandbox.scaffold_component(
            FactfoldComponent,
            defs_yaml_contents={"type": "factfold.orchestration.FactfoldComponent", "attributes": attributes},
        )
        (folder.parent / "shop.yaml").write_text(project.config_path.read_text())
        with sandbox.load_component_and_build_defs(defs_path=folder) as (_, definitions):
            graph = definitions.resolve_asset_graph()
    assert dg.AssetKey(["lake", "events"]) in graph.get(dg.AssetKey(["shop", "episodes"])).parent_keys

    def columns(key):
        return {column.name: column for column in graph.get(key).metadata["dagster/column_schema"].columns}

    for asset in ("statements", "candidate_facts", "facts"):
        key = dg.AssetKey(["shop", asset])
        assert all(column.description for column in columns(key).values())
        origins = graph.get(key).metadata["dagster/column_lineage"].deps_by_column
        assert origins["object"]
        assert all(each.column_name in columns(each.asset_key) for deps in origins.values() for each in deps)


def test_a_name_that_dagster_cannot_use_is_refused(project):
    with pytest.raises(ConfigError, match="`name` must be"):
        build_definitions(project.config_path, name="my shop")


def test_the_sensor_asks_for_one_run_when_files_change(project):
    with dg.DagsterInstance.ephemeral() as instance:
        assert not tick(project, "new_files", instance).run_requests
        project.write("logs/ana.jsonl", votes("ana", "csv"))
        first = tick(project, "new_files", instance)
        assert len(first.run_requests) == 1
        assert not tick(project, "new_files", instance, first.cursor).run_requests
        project.write("logs/ana.jsonl", votes("ana", "csv"), mode="a")
        assert tick(project, "new_files", instance, first.cursor).run_requests

        job = build_definitions(project.config_path).resolve_job_def("publish_facts")
        instance.create_run_for_job(job, status=dg.DagsterRunStatus.STARTED)
        waiting = tick(project, "new_files", instance, first.cursor)
        assert (waiting.run_requests, waiting.cursor) == ([], first.cursor)


@pytest.mark.parametrize(
    ("schedule", "hours"), [("0 2 * * *", 24), ("0 * * * 1-5", 49), ("@monthly", 31 * 24)]
)
def test_freshness_follows_the_schedule_s_longest_pause(schedule, hours):
    assert freshness(schedule).warn_window.to_timedelta() == timedelta(hours=hours * 1.5)

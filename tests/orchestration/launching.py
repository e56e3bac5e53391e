"""Runs a project's Dagster jobs in this process."""

from factfold.orchestration.definitions import definitions_for


def days(first, last):
    return {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}


def launch(project, job="publish_facts", *, ops=None, settings=None, **options):
    run_config = {"ops": ops or {}}
    if settings:
        run_config["resources"] = {"factfold": {"config": settings}}
    definition = definitions_for(project.config_path).resolve_job_def(job)
    return definition.execute_in_process(run_config, raise_on_error=False, **options)


def metadata(result, asset):
    found = result.asset_materializations_for_node(asset)[0].metadata
    return {name: value.value for name, value in found.items()}


def failure(result):
    [event] = result.get_step_failure_events()
    return event.event_specific_data.user_failure_data.description

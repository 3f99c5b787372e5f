"""The role of a stretch of time."""

from counterflow.features.process import Process
from counterflow.features.table import Feature
from counterflow.roles.assessment import Assessment, Role


def time_role(feature: Feature, process: Process) -> Assessment:
    if not feature.wait:
        return Assessment(Role.FACT, "it is how long the work took, and no wait")
    wait = Assessment(Role.TIMING, "it is how long a step was waited for")
    if feature.activity and process.activities_of(feature.activity) <= process.timers.interrupted:
        return wait.refused("it is only what reminders leave of the wait")
    return wait.refused("a wait is a lever only when it is named")

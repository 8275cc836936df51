"""A small database: results refer to drivers, races and a status, and races to circuits."""

import copy

from core.preparation import prepare
from core.recipes.recipe import check_recipe
from tests.helpers import write

RESULTS = "resultId,raceId,driverId,statusId,grid\n"
RACES = "raceId,year,circuitId,name\n"
FILES = {
    "circuits.csv": "circuitId,town\n1,Monza\n2,Spa\n",
    "races.csv": RACES + "1,2013,1,Italian GP\n2,2019,1,Italian GP\n3,2019,2,Belgian GP\n",
    "drivers.csv": "driverId,forename,surname\n1,Ada,Voss\n2,Bo,Lind\n3,Cy,Okafor\n",
    "status.csv": "statusId,status\n1,Finished\n2,Engine\n",
    "results.csv": RESULTS + "1,1,1,1,4\n2,1,3,2,1\n3,2,1,1,2\n4,2,2,2,3\n5,3,1,1,1\n6,3,2,2,2\n",
    "stops.csv": "resultId,crew\n1,old\n2,old\n3,new\n3,spare\n",
}
TABLES = {
    "circuits": {"nodes": {"circuitId": "circuit"}, "name": "town"},
    "races": {"nodes": {"raceId": "race", "circuitId": "circuit"}, "name": "name"},
    "drivers": {"nodes": {"driverId": "driver"}, "name": "surname"},
    "status": {"nodes": {"statusId": "status"}, "name": "status"},
    "results": {"nodes": {"resultId": "result", "raceId": "race", "driverId": "driver"}},
    "stops": {"nodes": {"resultId": "result", "crew": "crew"}},
}


def racing_recipe(files=None, later=None, data=None, **tables):
    """Each keyword has further keys for the table of that name."""
    write(FILES | (files or {}) | (later or {}))
    entries = [
        {"file": f"{name}.csv"} | copy.deepcopy(TABLES.get(name, {})) | tables.get(name, {})
        for name in TABLES | tables
    ]
    batches = {"later": [{"files": list(later)}]} if later else {}
    return check_recipe({"data": {"tables": entries} | batches | (data or {})})


def racing(*arguments, **keywords):
    return prepare(racing_recipe(*arguments, **keywords))

from benchmarks.crashes import FAULTS, run


def test_killing_the_server_loses_nothing_that_it_acknowledged(tmp_path):
    tally = run(tmp_path, kills=3, seed=1)
    assert {fault: tally[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
    assert tally["messages acknowledged"] > 0
    assert tally["turns interrupted"] > 0

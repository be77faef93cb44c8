"""The benchmark ``costly`` times these files. Here, each must end in the right answer or the right refusal."""

import pytest

from metrics.core.errors import InputError
from tests.costly import FILES
from tests.samples import AP, exactly, scores_of


@pytest.mark.parametrize("title", FILES)
def test_a_costly_file_is_answered_or_refused(title):
    name, make, outcome = FILES[title]
    if outcome:
        with pytest.raises(InputError, match=outcome) as refusal:
            scores_of({name: make()})
        assert len(str(refusal.value)) < 400
    else:
        assert scores_of({name: make()}).series[0].every_ap()["step"] == exactly(AP)

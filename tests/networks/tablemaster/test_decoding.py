import threading
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edgetab
from edgetab import DecoderSession, EdgetabError
from edgetab.io.images import SAMPLE
from edgetab.networks.tablemaster import decoding
from edgetab.networks.tablemaster.encoding import encode, parse
from edgetab.networks.tablemaster.grammar import Cursor
from edgetab.networks.tablemaster.vocabulary import Role, Vocabulary
from edgetab.tools.metrics.scoring import s_teds
from tests.helpers import ROWS, Sheet, assert_tiles

VOCABULARY = Vocabulary()


def texts(tokens):
    return [token.text for token in tokens]


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_tokens_and_boxes_come_one_at_a_time(backend):
    sheet = Sheet()
    with DecoderSession(edgetab.Recognizer("tablemaster", backend=backend, threads=1), sheet.image) as session:
        assert session.step().text == "<thead>"
        tokens = [session.tokens[0], *session]
        assert session.done and session.step() is None
        assert "".join(texts(tokens)) == "<thead>{0}</thead><tbody>{0}{0}{0}{0}{0}</tbody>".format(
            f"<tr>{'<td></td>' * 4}</tr>"
        )
        boxes = np.array([token.bbox for token in tokens if token.bbox])
        assert np.abs(boxes - [box for box, _ in sheet.words]).mean() < 0.4 * sheet.px
        structure, at_once = session.start(sheet.image).paddle_result()
    assert structure == ["<html>", "<body>", "<table>", *texts(tokens), "</table>", "</body>", "</html>"]
    assert at_once == pytest.approx(boxes, abs=0.05)
    with pytest.raises(EdgetabError, match="closed"):
        session.start(SAMPLE)


def test_speculation_gives_the_greedy_tokens_in_fewer_steps(tablemaster, monkeypatch):
    steps, advance = [], decoding.Decoding.advance
    monkeypatch.setattr(decoding.Decoding, "advance", lambda self: steps.append(advance(self)))
    greedy = texts(DecoderSession(tablemaster, SAMPLE, speculate=False).finish())
    assert len(steps) == len(greedy) + 1
    steps.clear()
    assert texts(DecoderSession(tablemaster, SAMPLE).finish()) == greedy
    assert len(steps) < len(greedy) / 5


def test_speculation_on_real_tables(tablemaster, real_tables):
    for label in (label for label in real_tables if len(label.spans) < 200):
        fast, slow = (DecoderSession(tablemaster, label.read_image(), speculate=on).finish() for on in (True, False))
        assert texts(fast) == texts(slow)
    assert np.mean([s_teds(tablemaster.run(label.read_image(), text=False), label) for label in real_tables]) > 0.85


def test_sessions_are_independent(tablemaster):
    pictures = SAMPLE, Sheet().image
    alone = [DecoderSession(tablemaster, picture, speculate=False).finish() for picture in pictures]
    first, second = (DecoderSession(tablemaster, picture, speculate=False) for picture in pictures)
    while [first.step(), second.step()] != [None, None]:
        pass
    assert [texts(first.tokens), texts(second.tokens)] == list(map(texts, alone))


def test_cancel_reset_and_blank(tablemaster):
    session = DecoderSession(tablemaster, SAMPLE)
    assert len(list(islice(session, 3))) == 3
    (canceller := threading.Thread(target=session.cancel)).start()
    canceller.join()
    assert (list(session), session.done) == ([], False)
    with pytest.raises(EdgetabError, match="cancelled"):
        session.paddle_result()
    session.reset()
    with pytest.raises(EdgetabError, match="start"):
        session.step()
    assert session.start(np.zeros((50, 50), np.uint8)).finish() == []
    assert session.start(SAMPLE).finish()[-1].text == "</tbody>"


def test_a_table_is_never_cut_short_and_a_failure_leaves_nothing_behind(tablemaster, monkeypatch):
    session = DecoderSession(tablemaster, SAMPLE)
    whole = session.finish()
    with monkeypatch.context() as patch:
        patch.setattr(decoding, "MAX_TOKENS", 8)
        for attempt in (session.start(SAMPLE).finish, lambda: tablemaster.run(SAMPLE)):
            with pytest.raises(EdgetabError, match="Use FastTab"):
                attempt()
    assert session.start(SAMPLE).finish() == whole


def test_a_long_table_is_read_in_bands(tablemaster):
    rows = ROWS + ROWS[1:] * 24
    assert tablemaster.run(Sheet(rows, px=14).image).to_rows() == rows


def test_a_band_that_runs_out_of_tokens_is_read_in_halves(tablemaster, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_TOKENS", 32)
    assert tablemaster.run(Sheet().image).to_rows() == ROWS


def test_fasttab_has_no_decoder(recognizer):
    with pytest.raises(EdgetabError, match="Only TableMASTER"):
        DecoderSession(recognizer)


@given(st.randoms(use_true_random=False))
def test_every_stream_in_the_grammar_is_a_whole_table(rnd):
    cursor, ids = Cursor(), []
    while cursor.last is not Role.END:
        allowed = [
            n
            for n, meaning in enumerate(zip(VOCABULARY.roles, VOCABULARY.spans, strict=True))
            if cursor.allows(*meaning)
        ]
        roles = sorted({VOCABULARY.roles[n] for n in allowed}, key=lambda role: role.value)
        closers = [role for role in roles if role.name.startswith(("CLOSE", "END"))]
        role = rnd.choice(closers if len(ids) > 60 and closers else roles)
        ids.append(rnd.choice([n for n in allowed if VOCABULARY.roles[n] is role]))
        cursor = cursor.after(role, VOCABULARY.spans[ids[-1]])
    grid = parse(ids, VOCABULARY)
    assert_tiles(grid.spans)
    assert (grid.starts >= 0).sum() == sum(VOCABULARY.tokens[n].startswith(("<td", "<eb")) for n in ids)


@given(st.randoms(use_true_random=False), st.tuples(st.integers(1, 5), st.integers(1, 5)))
def test_any_stream_that_fits_a_shape_fills_it_exactly(rnd, shape):
    cursor, ids, meanings = Cursor(), [], list(zip(VOCABULARY.roles, VOCABULARY.spans, strict=True))
    while cursor.last is not Role.END:
        ids.append(rnd.choice([n for n, it in enumerate(meanings) if cursor.allows(*it) and cursor.fits(*it, shape)]))
        cursor = cursor.after(*meanings[ids[-1]])
    grid = parse(ids, VOCABULARY)
    assert tuple(grid.spans[:, 2:].max(0)) == shape and (grid.starts >= 0).all()


def test_encoding_and_parsing_agree_on_a_cell_with_both_spans():
    spans = np.array([(0, 0, 1, 1), (0, 1, 1, 3), (1, 0, 3, 2), (1, 2, 2, 3), (2, 2, 3, 3)])
    tokens, starts = encode(spans, np.array([0, 1, 1, 0, 1], bool), header_rows=1)
    grid = parse([VOCABULARY.ids[token] for token in tokens[1:]], VOCABULARY)
    assert (grid.spans.tolist(), grid.header_rows, (grid.starts + 1).tolist()) == (spans.tolist(), 1, starts)


def test_upstreams_empty_spanning_cell_keeps_its_span():
    tokens = ["<tbody>", "<tr>", "<eb></eb>", ' colspan="2"', ">", "</td>", "<td></td>", "</tr>", "</tbody>", "<EOS>"]
    assert parse([VOCABULARY.ids[token] for token in tokens], VOCABULARY).spans.tolist() == [[0, 0, 1, 2], [0, 2, 1, 3]]

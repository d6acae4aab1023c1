"""Only those who know the code get in, and a player can speak only for themselves."""

import json
import random
import sys
from dataclasses import dataclass

import pytest

from mini_ecs.online import Lag, OnlineError, Udp
from mini_ecs.online._link import Link, sign
from tests.online.network import CODE, Network, Party, Socket


def test_a_random_code_is_long_new_and_can_be_typed_loosely():
    network = Network()
    host = network.host(code=None, terms={"seed": 5})
    assert len(host.code.replace("-", "")) == 16
    assert host.code != network.host(code=None).code
    joiner = network.join(2, host.code.upper().replace("-", " "))
    network.wait(2, host, joiner)
    assert (joiner.ready, joiner.player, joiner.terms) == (True, 2, {"seed": 5})


def test_terms_of_many_packets_arrive_over_a_bad_network():
    network, terms = (
        Network(loss=0.2, jitter=0.02),
        {"noise": random.Random(0).randbytes(9000).hex()},
    )
    host, joiner = network.host(terms=terms), network.join(2)
    network.wait(5, host, joiner, until=lambda: joiner.ready)
    assert joiner.terms == terms


def test_a_wrong_code_gets_no_answer_and_is_told_the_likely_causes():
    network = Network()
    host, joiner = network.host(), network.join(2, "a guess")
    with pytest.raises(OnlineError, match=r"did not answer.*code.*firewall"):
        network.wait(15, host, joiner)
    assert {source for _, source, _ in network.log} == {2}


@pytest.mark.parametrize(
    ("edition", "named"),
    [({"game": "chess"}, "chess with no version"), ({"version": "2"}, "test version 2")],
)
def test_another_game_or_version_is_refused_by_name_and_takes_no_place(edition, named):
    network = Network()
    host = network.host()
    with pytest.raises(OnlineError, match=f"it plays test with no version, and this is {named}"):
        network.wait(2, host, network.join(2, **edition))
    network.wait(2, host, network.join(3))
    assert host.ready


def test_a_guest_who_goes_silent_gives_up_their_place():
    network = Network()
    host = network.host(3)
    network.wait(1, host, network.join(2))
    assert host.present == 2
    network.wait(6, host)
    assert host.present == 1


def test_the_packets_of_an_earlier_match_take_no_place_in_the_next():
    old = Network()
    Party(old).play(0.5)
    network = Network()
    host = network.host(code=CODE)
    for packet, source, _ in old.log:
        network.carry(packet, source, "host")
    network.wait(1, host)
    assert host.present == 1


def test_copies_changed_packets_and_noise_get_no_answer_and_change_nothing():
    network, dice = Network(), random.Random(0)
    party = Party(network)

    def pester(player, loop):
        packet = bytearray(dice.choice(network.log)[0] or b"?")
        network.carry(bytes(packet), "stranger", "host")
        packet[dice.randrange(len(packet))] ^= 1 + dice.randrange(255)
        for each in (packet, packet[: dice.randrange(len(packet))], dice.randbytes(90)):
            network.carry(bytes(each), *dice.choice([(2, "host"), ("host", 2), ("stranger", 2)]))

    party.play(2, pester)
    assert not party.errors
    assert party.matches[1].players == [1, 2]
    assert party.loops[1].ticks > 110
    assert "stranger" not in network.boxes


def test_copies_do_not_keep_a_silent_player_in():
    party = Party(Network())
    party.play(0.5)
    packet = next(each for each, source, _ in reversed(party.network.log) if source == 2)
    party.away = {2}
    party.play(6, lambda *_: party.network.carry(packet, 2, "host"))
    assert party.matches[1].players == [1]


@pytest.mark.parametrize(
    "messages",
    [
        [["input", 3, {"pressed": ["Action.FIRE"]}]],
        [["input", 1, {"pressed": ["Action.FIRE"]}]],
        [["left", 3]],
        [["refused", "go away"]],
        [["input", 2, {"pressed": ["Action.WIN"]}]],
        [["input", 2, {"held": {"Action.LEFT": 9}}]],
        [["input", 2, {"pointer": [1e300, 0]}]],
        [["input", 2, {"text": "a" * 5000}]],
        [["input", 2, {"text": "a" * 500_000}]],
        [["input", 2, {}]] * 200,
    ],
    ids=lambda messages: json.dumps(messages)[:40],
)
def test_a_player_who_oversteps_is_dropped_and_the_others_go_on(messages):
    party = Party(Network(delay=0.01), 3)
    party.play(0.1)
    for message in messages:
        party.lobbies[2]._seats[1].post(*message)
    party.play(0.3)
    assert list(party.errors) == [2]
    assert party.matches[1].players == party.matches[3].players == [1, 3]


@dataclass
class Unheard:
    def __post_init__(self):
        pytest.exit("it was built")


def test_only_the_games_own_events_are_built():
    party = Party(Network())
    events = [
        {"type": "Unheard", "value": {}},
        {"type": "FreezeCall", "value": {"seconds": float("inf")}},
        {"type": "PlayerLeft", "value": {"player": 1}},
        {"type": "Say", "value": {"words": 5}},
        {"type": "Say", "value": {"words": "hello"}},
    ]
    first = iter([json.dumps({"events": events}).encode()])
    party.matches[2]._codec.to_bytes = lambda _: next(first, b"{}")
    party.play(1)
    assert party.log(1) == party.log(2) == [(0, 2, "hello")]


def test_no_signed_bytes_make_a_link_raise_anything_but_a_value_error():
    dice, refused = random.Random(0), 0
    for _ in range(500):
        ours, theirs = (Link(b"n" * 12, b"key", 0, 0, host=side) for side in (True, False))
        theirs.post("input", 2, {"text": "hello"})
        body = bytearray(next(theirs.packets(0, 0, 0))[:-16])
        for _ in range(dice.randint(1, 3)):
            body[dice.randrange(12, len(body))] = dice.randrange(256)
        packet = sign(theirs._our_key, bytes(body))
        assert ours.is_theirs(packet)
        assert not theirs.is_theirs(packet)  # so a packet cannot be sent back to its maker
        try:
            ours.read(packet, 0)
        except ValueError:
            refused += 1
    assert 50 < refused < 450


def test_no_message_makes_the_host_raise():
    dice = random.Random(0)
    words = ["input", "left", "checksum", "start", "held", "events", "aim", "type", "value", "Say"]
    atoms = [*words, None, True, 0, 2, 2, -1, 30, 10**30, 0.5, float("nan"), "\ud800"]

    def value(depth):
        items = [value(depth - 1) for _ in range(dice.randrange(3) if depth else 0)]
        return dice.choice([dice.choice(atoms), items, {dice.choice(words): i for i in items}])

    party = Party(Network())
    match, dropped = party.matches[1], []
    match._drop = lambda player, reason: dropped.append(player)
    for _ in range(2000):
        match._hear(2, [dice.choice(words[:3]), dice.choice([2, 2, value(1)]), value(3)])
    party.away = {2}
    party.play(0.5)
    assert not party.errors
    assert set(dropped) == {2}
    assert party.loops[1].ticks > 10


def test_lag_holds_packets_back_and_drops_its_share():
    network = Network(delay=0)
    lag = Lag(Socket(network, "a"), 0.1, 0.25, clock=network.clock)
    for _ in range(400):
        lag.send(b"x", "b")
    network.time = 0.049
    lag.receive()
    assert not network.log
    network.time = 0.05
    lag.receive()
    assert len(network.log) == pytest.approx(300, abs=25)


def test_a_joiners_socket_hears_only_its_host():
    host, stranger = (Udp.listen(0, "127.0.0.1") for _ in range(2))
    joiner = Udp.connect("127.0.0.1", int(host.addresses[0].split(":")[1]))
    address = "127.0.0.1", int(joiner.addresses[0].split(":")[1])
    stranger.send(b"psst", address)
    host.send(b"hello", address)
    heard = next(filter(None, (joiner.receive() for _ in range(100_000))))
    assert heard[0] == b"hello"
    for each in (host, stranger, joiner):
        each.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each joiner a socket")
def test_a_strangers_flood_does_not_crowd_out_a_joiner_or_free_the_port():
    host = Udp.listen(0, "127.0.0.1")
    port = int(host.addresses[0].split(":")[1])
    joiner, stranger = (Udp.connect("127.0.0.1", port) for _ in range(2))
    host.send(b"welcome", ("127.0.0.1", int(joiner.addresses[0].split(":")[1])))
    for _ in range(5000):
        stranger.send(b"x" * 1200, None)
    joiner.send(b"hello", None)
    assert b"hello" in [(host.receive() or [None])[0] for _ in range(256)]
    with pytest.raises(OSError, match="in use"):
        Udp.listen(port, "127.0.0.1")
    for each in (host, stranger, joiner):
        each.close()

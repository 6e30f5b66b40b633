"""The flame graph as a picture. It is read back with an XML parser, and its boxes are checked by arithmetic."""

import re
from typing import NamedTuple
from xml.etree import ElementTree

import harness
from harness import perfconv
from view_inputs import pprof

SVG = "{http://www.w3.org/2000/svg}"
GRAPH_WIDTH = 1168


class Box(NamedTuple):
    name: str
    figures: str
    x: float
    y: float
    width: float
    color: tuple
    labels: list


def boxes(picture):
    found = []
    for group in ElementTree.fromstring(picture).findall(f"{SVG}g[{SVG}title]"):
        name, figures = re.fullmatch(r"(?s)(.*) \(([^()]*)\)", group.find(f"{SVG}title").text).groups()
        rect = group.find(f"{SVG}rect")
        place = [float(rect.get(key)) for key in ("x", "y", "width")]
        color = tuple(bytes.fromhex(rect.get("fill")[1:]))
        found.append(Box(name, figures, *place, color, [text.text for text in group.findall(f"{SVG}text")]))
    return found


def svg_weight(picture):
    """The total, in the event's own unit; times are shown in whole microseconds."""
    number, unit = re.match(r"([\d.]+)( ms)?", boxes(picture)[0].figures).groups()
    return int(number.replace(".", "")) * (1000 if unit else 1)


def hue(box):
    red, _, blue = box.color
    return "red" if red > blue + 20 else "blue" if blue > red + 20 else "grey"


class Picture(harness.TestCase):
    def draw(self, profile, *options):
        return perfconv("--to", "svg", "-o", "-", *options, self.write("input", profile)).stdout

    def test_boxes_stand_below_their_callers_as_wide_as_their_weight(self):
        found = boxes(self.draw("main;b 25\nmain;a;c 40\nmain;a 10\nmain 5\nidle 20\n"))
        expected = {"all": (0, 0, 100), "main": (1, 0, 80), "idle": (1, 80, 20), "a": (2, 0, 50), "b": (2, 50, 25)}
        expected["c"] = (3, 0, 40)
        self.assertEqual(sorted(box.name for box in found), sorted(expected))
        for box in found:
            level, start, weight = expected[box.name]
            self.assertEqual((box.y - found[0].y, box.figures), (18 * level, f"{weight}, {weight}.00%"))
            self.assertAlmostEqual(box.x - found[0].x, GRAPH_WIDTH * start / 100, delta=0.1)
            self.assertAlmostEqual(box.width + 1, GRAPH_WIDTH * weight / 100, delta=0.1)
            self.assertIn(box.name, box.labels)

    def test_the_extension_chooses_it(self):
        perfconv(harness.DEMO, "-o", self.scratch / "flame.SVG")
        [(_, period)] = harness.expected_events(harness.DEMO).values()
        self.assertEqual(svg_weight((self.scratch / "flame.SVG").read_bytes()), period)

    def test_names_stay_text(self):
        names = ["<script>alert(1)</script>", '"><image href="x"/>', "a&amp<b>]]>", "计算总价格", "<!--"]
        picture = self.draw("".join(f"{name} 1\n" for name in names), "--from", "folded")
        self.assertEqual(sorted(box.name for box in boxes(picture)[1:]), sorted(names))
        tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(picture).iter()}
        self.assertEqual(tags, {"svg", "g", "title", "rect", "text"})
        forbidden = self.draw(pprof({"a\x01\uffff": 1}, [("<a>", "<b>")]))
        self.assertEqual(boxes(forbidden)[1].name, "a\\x01\ufffd")

    def test_a_label_fits_its_box(self):
        name = "void game::World<std::vector<int> >::integrate_all(std::string const&) const"
        for weight, label in (
            (900, name),
            (200, "game::World::integrate_all"),
            (100, "integrate_all"),
            (50, "integr…"),
        ):
            [box] = [box for box in boxes(self.draw(f"{name} {weight}\nrest {1000 - weight}\n")) if box.name == name]
            self.assertEqual(box.labels[-1], label)
            self.assertLess(sum(map(len, box.labels)) * 6.6, box.width)

    def test_narrow_callees_share_a_box(self):
        found = boxes(self.draw("main;big 5000\n" + "".join(f"main;f{i};g 1\n" for i in range(5000))))
        self.assertEqual([box.name for box in found], ["all", "main", "big", "5000 smaller"])
        self.assertEqual(found[-1].figures, "5000, 50.00%")

    def test_a_very_deep_stack_is_cut_and_says_so(self):
        deep = self.write("deep", ";".join(["f", "g"] * 100) + " 1\n")
        result = perfconv("--to", "svg", "-o", "-", deep)
        self.assertEqual(len(boxes(result.stdout)), 150)
        self.assertIn(b"Levels too deep to draw: 51.", result.stdout)
        self.assertIn(b"51 levels", result.stderr)

    def test_no_samples(self):
        picture = self.draw("a 1\n", "--focus", "b")
        self.assertEqual(boxes(picture), [])
        self.assertIn(b"No samples", picture)


class Difference(harness.TestCase):
    def draw(self, bases, news, *options):
        sides = [
            word
            for side, runs in (("base", bases), ("new", news))
            for i, run in enumerate(runs)
            for word in (f"--{side}", self.write(f"{side}{i}", run))
        ]
        return {box.name: box for box in boxes(perfconv("diff", "--to", "svg", "-o", "-", *options, *sides).stdout)}

    def test_red_grew_blue_shrank_and_grey_is_noise(self):
        base, new = "m;up 1000\nm;down 1000\nm;same 1000\nm;old 500\n", "m;up 2000\nm;down 500\nm;same 1020\n"
        found = self.draw([base], [new])
        self.assertEqual(
            {name: (hue(found[name]), found[name].figures) for name in ("up", "down", "same", "old")},
            {
                "up": ("red", "1000 to 2000, +100%"),
                "down": ("blue", "1000 to 500, -50%"),
                "same": ("grey", "1000 to 1020, +2.0%, within noise"),
                "old": ("blue", "500 to 0, gone"),
            },
        )
        saved = perfconv("diff", "--to", "pprof", "-o", "-", self.scratch / "base0", self.scratch / "new0").stdout
        again = {box.name: box for box in boxes(perfconv("--to", "svg", "-o", "-", stdin=saved).stdout)}
        for name in ("up", "old"):
            self.assertEqual(again[name]._replace(y=0), found[name]._replace(y=0))

    def test_runs_are_averaged_and_tell_what_is_noise(self):
        bases = [f"m;steady {1000 + i}\nm;erratic {1000 * i}\n" for i in (1, 2, 3)]
        news = [f"m;steady {1500 + i}\nm;erratic {1000 * i + 500}\n" for i in (1, 2, 3)]
        found = self.draw(bases, news)
        self.assertEqual((hue(found["steady"]), found["steady"].figures), ("red", "1002 to 1502, +50%"))
        self.assertEqual(found["erratic"].figures, "2000 to 2500, +25%, within noise")

    def test_normalize_scales_the_base(self):
        found = self.draw(["a 1000\nb 1000\n"], ["a 3000\nb 3000\n"], "--normalize")
        self.assertEqual((hue(found["a"]), found["a"].figures), ("grey", "3000 to 3000, +0.0%, within noise"))

"""Draw the README's pictures, or time the writing of a report.

python benchmarks/report.py picture reports/residual.svg
python benchmarks/report.py screenshot reports/index.png
python benchmarks/report.py time reports/results.json
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from verify import Problem, load
from verify.claims import Case
from verify.commands.report import read_results, write_report
from verify.files import write_atomically
from verify.profile.profiler import profile
from verify.report.sheet import sheet


def picture(path):
    """The residual of depth-3 data against log log t, and what is left of it a level further."""
    plots = profile(Case(Problem(load("depth-3")))).plots["residual"][1:3]
    title = "The true iterate on the rows (1,0,0), (1,1,0), (1,1,1), up to step 10^(10^100)"
    write_atomically(path, sheet(plots, 2, title))


def screenshot(path):
    """The verdicts and the top of the proof graph, from the index beside ``path``."""
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--hide-scrollbars"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as page:
        size = {"width": 960, "height": 600, "deviceScaleFactor": 1, "mobile": False}
        page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        page.get(path.resolve().with_name("index.html").as_uri())
        page.execute_script("document.querySelector('h2#verdicts').scrollIntoView()")
        write_atomically(path, page.get_screenshot_as_png())


def timing(path):
    """Processor time for a whole report, and the size of what it writes."""
    results = read_results(path)
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        write_report(results, folder)
        seconds = time.process_time() - start
        files = [file for file in Path(folder).rglob("*") if file.is_file()]
        plots = sum(file.suffix == ".csv" for file in files)
        megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(
        f"{len(results.claims)} claims, {len(results.datasets)} datasets, {plots} plots: "
        f"{seconds:.1f} s of CPU, {megabytes:.1f} MB"
    )


if __name__ == "__main__":
    JOBS = {"picture": picture, "screenshot": screenshot, "time": timing}
    if len(sys.argv) != 3 or sys.argv[1] not in JOBS:
        sys.exit(__doc__)
    JOBS[sys.argv[1]](Path(sys.argv[2]))

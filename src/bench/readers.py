"""Times the readers beside pandas, and trees beside EMERGE, on copies of a small box. `make bench-readers` runs it."""
import argparse
import gzip
import os
import re
import shutil
import statistics
import subprocess
import time

import pandas

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", default=os.environ.get("GALAXYNET_DATA"), help="folder of reference data")
parser.add_argument("--folder", default="output/bench", help="for the inputs and results; it takes 12 GB")
parser.add_argument("--emerge", help="folder with the programs emerge and convert_CT_to_emerge, and EMERGE's data/")
options = parser.parse_args()

FOLDER, PROGRAM = os.path.abspath(options.folder), os.path.abspath("bin/galaxynet")
CORES = sorted(os.sched_getaffinity(0))[:2]
MDPL2 = ["HubbleParam=0.6777", "Omega0=0.307115", "OmegaLambda=0.692885", "BoxSize=1000"]
USED = re.compile(r"(scale|id|rockstarid|upid|mvir|rvir|rs|spin|v?[xyz]|mpeak|mpeak_scale|halfmass_scale|acc_?rate_1\*?tdyn)(\(\d+\))?", re.I)


def lines_of(name):
    with gzip.open(f"{options.data}/{name}", "rt") as file:
        return file.readlines()


def repeated(name, lines, header_lines, megabytes):
    path, rows = f"{FOLDER}/{name}", "".join(lines[header_lines:])
    with open(path, "w") as file:
        file.writelines(lines[:header_lines] + [rows] * round(1e6 * megabytes / len(rows)))
    return path


def repeated_trees(copies):
    """Each copy has IDs of its own."""
    lines = lines_of("box/trees/tree_0_0_0.dat.gz")
    start = next(i for i, line in enumerate(lines) if line[0] != "#")
    marked = []
    for line in lines[start + 1:]:
        words = line.split()
        for column in (1,) if line[0] == "#" else (1, 3, 5, 6):
            words[column] = words[column] if words[column] == "-1" else f"@{int(words[column]):06}"
        marked.append(" ".join(words) + "\n")
    path, rows = f"{FOLDER}/trees{copies}.dat", "".join(marked)
    with open(path, "w") as file:
        file.writelines(lines[:start] + [f"{int(lines[start]) * copies}\n"])
        file.writelines(rows.replace("@", str(copy + 1)) for copy in range(copies))
    return path


def run(*words, cores=1, repeats=3, folder=FOLDER):
    """Returns the median wall time, and the memory of the largest process in MB."""
    times = []
    for _ in range(repeats):
        os.sync()
        os.sched_setaffinity(0, CORES[:cores])
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", f"{FOLDER}/memory", *words], check=True, stdout=subprocess.DEVNULL, cwd=folder)
        times.append(time.perf_counter() - start)
    with open(f"{FOLDER}/memory") as kilobytes:
        return statistics.median(times), int(kilobytes.read()) / 1e3


def features(*keys, cores=1, ranks=1):
    return run(*["mpirun", "-n", str(ranks)] * (ranks > 1), PROGRAM, "features", *keys, cores=cores)


def read_with_pandas(path, lines):
    names = lines[0].lstrip("#").replace('"', "").replace(",", " ").split()
    used = [i for i, name in enumerate(names) if USED.fullmatch(name.split("__")[-1])]
    os.sched_setaffinity(0, CORES[:1])
    start = time.perf_counter()
    pandas.read_csv(path, sep="," if ".csv" in path else r"\s+", header=None, usecols=used, skiprows=sum(line[0] in '#"' for line in lines))
    return time.perf_counter() - start


def catalogues():
    hlist, rockstar, table = map(lines_of, ("box/hlists/hlist_1.00000.list.gz", "box/rockstar/out_55.list.gz", "haloes/cosmosim-mdpl2/four.csv.gz"))
    kept = [i for i, name in enumerate(table[0].replace('"', "").strip().split(",")) if USED.fullmatch(name.split("__")[-1])]
    narrow = [",".join(words[i] for i in kept) + "\n" for words in (line.strip().split(",") for line in table)]
    print(f"{'features, whole command':28}{'1 core':>18}{'2 threads':>11}{'2 ranks':>11}{'memory':>9}{'pandas':>10}")
    for name, lines, megabytes in (("hlist", hlist, 400), ("hlist", hlist, 4000), ("hlist.gz", hlist, 400), ("out.list", rockstar, 400),
                                   ("all_columns.csv", table, 400), ("used_columns.csv", narrow, 400)):
        path = repeated(name.removesuffix(".gz"), lines, sum(line[0] in '#"' for line in lines), megabytes)
        size, keys = os.path.getsize(path) / 1e6, MDPL2 * (".csv" in name)
        if name.endswith(".gz"):
            subprocess.run(["gzip", "-f", path], check=True)
            path += ".gz"
        (one, memory), threads, ranks = (features(f"HaloFiles={path}", *keys, cores=c, ranks=r) for c, r in ((1, 1), (2, 1), (2, 2)))
        peer = read_with_pandas(path, lines)
        print(f"{name:18}{size:7.0f} MB{one:6.2f} s{size / one:5.0f} MB/s{threads[0]:9.2f} s{ranks[0]:9.2f} s{memory:6.0f} MB{peer:8.2f} s{peer / one:6.1f} x", flush=True)
        os.remove(path)


def emerge(path, cores):
    """One conversion, and one run that writes the same ten catalogues."""
    convert = run(f"{options.emerge}/convert_CT_to_emerge", os.path.basename(path), "box.trees", repeats=1)
    with open(f"{options.data}/box/emerge/emerge.param") as original, open(f"{FOLDER}/emerge.param", "w") as file:
        file.write(re.sub(r"(?m)^MaxMemSize +\d+", "MaxMemSize 6000", original.read()))
    shutil.copytree(f"{options.emerge}/data", f"{FOLDER}/data", dirs_exist_ok=True)
    model = run("mpirun", "-n", str(cores), f"{options.emerge}/emerge", "emerge.param", cores=cores, repeats=1)
    return f"EMERGE {convert[0]:.2f} s + {model[0]:.2f} s, {model[1]:.0f} MB", convert[0] + model[0]


def trees():
    for copies in (1, 10, 100):
        path = repeated_trees(copies)
        for cores in range(1, len(CORES) + 1):
            seconds, memory = features(f"TreefileName={path}", cores=cores, ranks=cores)
            line = f"trees, {os.path.getsize(path) / 1e6:.0f} MB, {cores} ranks: {seconds:.2f} s, {memory:.0f} MB"
            if cores > 1:
                line += f" ({features(f'TreefileName={path}', cores=cores)[0]:.2f} s as threads)"
            if options.emerge:
                text, peer = emerge(path, cores)
                binary = features("emerge.param", cores=cores, ranks=cores)[0]
                line += f"; {text}: {peer / seconds:.1f} x; from its binary trees {binary:.2f} s"
            print(line, flush=True)
        os.remove(path)


os.makedirs(FOLDER, exist_ok=True)
catalogues()
trees()

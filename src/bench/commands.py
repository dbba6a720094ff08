"""Times every command that reads haloes, as a user calls it, on boxes of several sizes."""
import argparse
import os
import shutil
import subprocess
import time

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sizes", nargs="*", default=["22", "141", "304"], help="of the boxes, in Mpc/h; the last takes 16 GB of disk")
parser.add_argument("--folder", default="output/commands")
parser.add_argument("--keys", default="", help="for every command, such as Kernel=avx2")
parser.add_argument("--commands", default="mock,features,train,search,importance,fit,loss,relations,populate,cluster,report")
options = parser.parse_args()

# None of these is a default that the code was tuned to.
UNTUNED = ["Seed=11", "Layers=3x20+10", "Delta_Mstar=0.3", "WP_Delta_logr=0.25", "SearchLayers=3x12,3x20+10", "ClusterMassBins=10.4,10.9,11.6"]

for size in options.sizes:
    for command in options.commands.split(","):
        given = [f"BoxSize={size}"] if command == "mock" else [f"{options.folder}/galaxynet/mock.param"]
        given += [f"ModelFile={options.folder}/galaxynet/model.json"] * (command == "loss")
        start = time.perf_counter()
        process = subprocess.Popen(["bin/galaxynet", command, *given, f"OutputDir={options.folder}", *UNTUNED, *options.keys.split()], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        assert status == 0, command
        print(f"{size:>4} Mpc/h {command:11}{seconds:8.2f} s{(usage.ru_utime + usage.ru_stime) / seconds:5.1f} cores{usage.ru_maxrss / 1024:7.0f} MB", flush=True)
    shutil.rmtree(options.folder)

"""Writes the files that each target of fuzzer.cpp starts from, into folders of the current one."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import tifffile

source, program = Path(__file__).parents[2], sys.argv[1]
shutil.copytree(source / "config", "settings", dirs_exist_ok=True)
for target in "tiff", "descriptions", "containers", "manifests":
    Path(target).mkdir(exist_ok=True)

stack = np.zeros((2, 3, 4, 6), "uint16")
lsm = np.int32([0x0400494C, 128, 6, 4, 3, 1, 2, 0, 0, 0]).tobytes() + np.full(11, 1e-7).tobytes()
xmp = b'<x xmlns:m="m"><m:Area m:x=".5" m:y=".5" m:w=".1" m:h=".1"/><m:Thumbnails/></x>'
kinds = {
    "imagej": {"imagej": True, "metadata": {"axes": "TZYX", "unit": "um", "Labels": ["a"] * 6}},
    "swapped": {"imagej": True, "byteorder": ">", "metadata": {"Ranges": (0, 1), "Info": "a"}},
    "ome": {"ome": True, "metadata": {"axes": "TZYX", "PhysicalSizeX": 0.1, "TimeIncrement": 2}},
    "shaped": {"bigtiff": True, "truncate": True, "metadata": {"axes": "TCYX"}},
    "map": {
        "extratags": [
            (33550, "d", 3, (1, 1, 0)),
            (33922, "d", 6, (0,) * 6),
            (34735, "H", 8, (1, 1, 0, 1, 1025, 0, 1, 2)),
            (34377, "B", 14, b"8BIM\4\x0c\0\0\0\0\0\2ab"),
            (700, "B", len(xmp), xmp),
        ]
    },
    "lsm": {"extratags": [(34412, "B", len(lsm), lsm)]},
    "stk": {"extratags": [(33628, 4, 2, (3, 1)), (33629, 5, 3, (1, 2, 3, 4, 5, 6))]},
}
for name, options in kinds.items():
    tifffile.imwrite(f"tiff/{name}.tif", stack, photometric="minisblack", **options)
    with tifffile.TiffFile(f"tiff/{name}.tif", is_lsm=False, is_stk=False) as file:
        Path("descriptions", name).write_bytes(b"\5" + file.pages[0].description.encode())
optics = """<OME><Instrument ID="I"><Objective ID="O" LensNA="1.4" Immersion="Oil"/></Instrument>
<Image><InstrumentRef ID="I"/><ObjectiveSettings ID="O" Medium="Water" RefractiveIndex="1.33"/>
<Pixels SizeX="6" SizeY="4" SizeZ="3" SizeC="2" SizeT="1" DimensionOrder="XYZCT">
<Channel AcquisitionMode="SpinningDiskConfocal" EmissionWavelength=".5" EmissionWavelengthUnit="um"
 ExcitationWavelength="488"/><Channel AcquisitionMode="SPIM"/><TiffData/></Pixels></Image></OME>"""
Path("descriptions/optics").write_bytes(b"\5" + optics.encode())
Path("descriptions/xmp").write_bytes(b"\0" + xmp)

for suffix in "mp4", "avi", "mkv", "wmv", "gif", "apng":
    clip = ["-f", "lavfi", "-i", "testsrc=s=16x16:d=0.1", f"containers/a.{suffix}"]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *clip], check=True)

shutil.copy("tiff/imagej.tif", "a.tif")
subprocess.run([program, "batch", "a.tif", "tiff/ome.tif", "-o", "out", "--overwrite"], check=True)
for name in "manifest.jsonl", "inputs.jsonl":
    shutil.copy(Path("out", name), "manifests")
first = Path("out/manifest.jsonl").read_text().replace('"version":2', '"version":1')
Path("manifests/first").write_text(first.replace("context_crc", "previous_modified_ns"))

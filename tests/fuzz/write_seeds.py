"""Writes small sound files, from which each fuzz target starts, into FOLDER/READER."""

import gzip
import io
import struct
import sys
import zipfile
from pathlib import Path

ROWS = 6


def tables() -> list[bytes]:
    rows = [f"{i}.5,{'ab'[i % 2]},{i * i if i != 3 else 'NA'},{'ny'[i % 2]}" for i in range(ROWS)]
    plain = "x,kind,z,y\n" + "\n".join(rows) + "\n"
    german = "Titel\n\n" + plain.replace(",", ";").replace(".", ",") + "1.234,5;\xe4;1;n;\n"
    quoted = "\r\n".join('"' + row.replace(",", '","') + '"' for row in plain.split())
    return [
        plain.encode(),
        german.encode("latin-1"),
        quoted.encode("utf-8-sig"),
        plain.replace(",", "\t").encode("utf-16"),
        ("# x kind z y\n" + "\n".join(rows).replace(",", "  ")).encode(),
        b"a,b,p\nb,?,q\n" * ROWS,
        b"".join(b"%d,2024-01-%02d,$%d,%d\n" % (i, i + 1, i % 9, i % 2) for i in range(24)),
        gzip.compress(plain.encode()),
    ]


def libsvm() -> list[bytes]:
    return [b"1 2:1e5 7:nan # note\n0 qid:3 0:1 5:2\n", b"3 4:1 1:123456.789\n\n2\n"]


def npy(descr: str, shape: tuple[int, ...], values: bytes, fortran: bool = False) -> bytes:
    fields = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(fields)) + fields + values


def npz(compression: int, **arrays: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, array in arrays.items():
            archive.writestr(f"{name}.npy", array)
    return file.getvalue()


def numpy() -> list[bytes]:
    def numbers(descr: str, code: str, fortran: bool = False) -> bytes:
        values = struct.pack(f"{descr[0]}{2 * ROWS}{code}", *(i % 5 for i in range(2 * ROWS)))
        return npy(descr, (ROWS, 2), values, fortran)

    words = npy("<U1", (ROWS,), ("ab" * (ROWS // 2)).encode("utf-32-le"))
    images = npy("|u1", (ROWS, 2, 2), bytes(range(4 * ROWS)), fortran=True)
    return [
        numbers("<f8", "d"),
        numbers(">f4", "f", fortran=True),
        numbers("<f2", "e") + words,
        images + npy("|S1", (ROWS,), b"xy" * (ROWS // 2)),
        npz(zipfile.ZIP_STORED, X=numbers("<i8", "q"), y=words),
        npz(zipfile.ZIP_DEFLATED, arr_0=images, arr_1=words),
        npz(zipfile.ZIP_STORED, table=numbers("<i2", "h")),
    ]


def idx() -> list[bytes]:
    labels = struct.pack(">2xBBI", 8, 1, ROWS) + bytes(i % 3 for i in range(ROWS))
    return [
        struct.pack(f">2xBB3I{4 * ROWS}{code}", kind, 3, ROWS, 2, 2, *range(4 * ROWS))
        + b"labels"
        + labels
        for kind, code in zip((8, 9, 11, 12, 13, 14), "Bbhifd", strict=True)
    ]


def workbook() -> list[bytes]:
    """The parts that fuzz_workbook.cpp zips, with zero bytes between them."""
    rows = "".join(
        f'<row r="{i + 3}"><c r="B{i + 3}"><v>{i}.5</v></c><c s="{i % 3}"><v>4500{i}</v></c>'
        f'<c t="b"><f>A1</f><v>{i % 2}</v></c><c t="s"><v>{i % 2}</v></c></row>'
        for i in range(ROWS)
    )
    names = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in " abcy")
    errors = '<row><c r="B9" t="e"><v>#N/A</v></c><c r="E9" t="str"><v>a_x000A_</v></c></row>'
    strings = "<si><t>n</t></si><si><r><t>y</t></r><rPh><t>x</t></rPh></si>"
    styles = (
        '<numFmts><numFmt numFmtId="164" formatCode="[Red]\\d yy;0"/></numFmts>'
        '<cellXfs><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="22"/></cellXfs>'
    )
    return [
        "\0".join(parts).encode()
        for parts in ((f"<row>{names}</row>{rows}", strings, styles), (rows + errors, strings, ""))
    ]


def arff() -> list[bytes]:
    header = (
        "% note\n@relation r\n@attribute 'a b' real\n@attribute c {1,'x\\'y'}\n"
        "@attribute s string\n@attribute d date 'dd/MM/yy HH:mm'\n@attribute y {n,y}\n@data\n"
    )
    dense = "".join(f"{i}.5,1,?,'0{i + 1}/02/24 10:30',{'ny'[i % 2]}\n" for i in range(ROWS))
    return [(header + rows).encode() for rows in (dense, '{0 2,2 "w"}\n{4 y},{1}\n{}\n' * 2)]


def main() -> None:
    seeds = {"table": tables(), "libsvm": libsvm(), "numpy": numpy(), "idx": idx()}
    seeds |= {"workbook": workbook(), "arff": arff()}
    for reader, files in seeds.items():
        folder = Path(sys.argv[1], reader)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(files):
            (folder / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main()

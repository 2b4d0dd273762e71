"""The formats that we read, by their first bytes and by their suffixes."""

import re

FORMAT_NAMES = "JPEG, PNG, WebP, TIFF, BMP, GIF, HEIC, AVIF, JPEG 2000, PNM or PDF"
HEADER_BYTES = 1024  # a PDF's mark may stand anywhere within these

_SIGNATURES = {  # by Pillow's names
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"(II|MM)([*+]\0|\0[*+])",
    "BMP": rb"BM.{12}.\0\0\0",
    "GIF": rb"GIF8[79]a",
    "AVIF": rb"....ftyp(....){0,8}?avi[fs]",  # before HEIF, with which it shares the generic brands
    "HEIF": rb"....ftyp(hei[cxms]|hev[cx]|mif1|msf1)",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PPM": rb"P[1-6f]\s+[#\d]",
    "PDF": rb".*?%PDF-\d",
}


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


PICTURE_SUFFIXES = _suffixes(
    "avif bmp gif heic heif hif j2c j2k jfif jp2 jpc jpe jpeg jpf jpg jpx mpo pbm pgm png pnm ppm "
    "tif tiff webp"
)
DOCUMENT_SUFFIXES = PICTURE_SUFFIXES | {".pdf"}
# Pictures too, so one that lies in a folder is reported and not passed over.
UNREADABLE_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dng nef nrw orf pef raf raw rw2 sr2 srw x3f "  # camera raw
    "ai clip emf eps kra ora psb psd svg svgz wmf xcf "  # drawing programs
    "bpg dcm dds djv djvu exr fits hdr icns ico jb2 jbig2 jls jxl jxr pam pcx qoi ras sgi tga wdp xbm xpm"
)


def format_of(header: bytes) -> str | None:
    return next((name for name, mark in _SIGNATURES.items() if re.match(mark, header, re.DOTALL)), None)

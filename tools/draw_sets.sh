#!/bin/bash
# Draw the sets of web pages, PDFs and slides from Debian 12's documentation packages.
#
#     tools/draw_sets.sh PACKAGES DATA
#
# The packages are unpacked into PACKAGES, which every user must be able to read, and are not installed.
# DATA gets drawn-scoring, drawn/train and drawn/val. No package serves two of them.
set -euo pipefail
packages=${1:?Name a folder for the packages} data=${2:?Name a folder for the sets}

draw() {
    local out=$data/$1 web=$2 pdf=$3 slides=$4 folders=()
    shift 4
    [[ -d $out ]] && return
    for package; do
        local folder=$packages/$package
        if [[ ! -d $folder ]]; then
            (cd "$packages" && apt-get download -qq "$package" && dpkg -x "$package"_*.deb "$package.partial")
            rm "$folder"_*.deb
            find "$folder.partial" -type f -name '*.pdf.gz' -exec gunzip -f {} +
            mv "$folder.partial" "$folder"
        fi
        folders+=("$folder")
    done
    rm -rf "$out.partial"
    python "$(dirname "$0")/draw_twice.py" "${folders[@]}" -o "$out.partial" \
        --web "$web" --pdf "$pdf" --slides "$slides"
    mv "$out.partial" "$out"
}

mkdir -p "$packages"
draw drawn-scoring 18 12 10 python3.11-doc apache2-doc sqlite3-doc debian-faq-ko python-requests-doc \
    packaging-tutorial gnuplot-doc texlive-lang-other texlive-lang-italian
draw drawn/val 12 8 5 postgresql-doc-15 python-flask-doc maint-guide-ru debian-edu-doc-ja \
    texlive-latex-recommended-doc
draw drawn/train 100 60 40 debian-handbook installation-guide-amd64 debian-reference-ja \
    debian-reference-zh-cn git-doc python-attr-doc libglib2.0-doc cmake-doc nodejs-doc libjsoncpp-doc \
    lilypond-doc-html-ja r-doc-pdf debian-refcard texlive-lang-arabic texlive-publishers-doc

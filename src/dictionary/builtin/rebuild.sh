#!/bin/sh
# Rebuilds the built-in word lists from Debian's scowl 2020.12.07-2.
# Their words are frozen, so this must reproduce the committed files exactly.
set -eu
export LC_ALL=C
cd "$(dirname "$0")"

words_of_sizes() {
    for size in "$@"; do
        cat "/usr/share/dict/scowl/english-words.$size" "/usr/share/dict/scowl/american-words.$size"
    done | grep -ax '[a-z][a-z]*' | sort -u
}

words_of_sizes 10 20 35 >english-common.txt
words_of_sizes 10 20 35 40 50 55 60 70 >english.txt

#!/usr/bin/env bash
# Installs the Debian font packages that the shipped weights were trained with. Run it as root.
set -euo pipefail

names=(
    # Ordinary sans, serif and monospaced faces
    adf-accanthis adf-baskervald adf-berenis adf-gillius adf-ikarius adf-irianis adf-mekanus adf-oldania
    adf-romande adf-switzera adf-tribun adf-universalis adf-verana allerta b612 cabin cantarell
    century-catalogue clear-sans cmu courier-prime crosextra-caladea crosextra-carlito ebgaramond fanwood
    freefont-ttf go goudybookletter inconsolata inter karla lato liberation linuxlibertine manrope
    oldstandard open-sans oxygen paratype quattrocento roboto-slab roboto-unhinted sil-andika sora texgyre
    tiresias tuffy urw-base35 vollkorn
    # Display, road sign and condensed faces
    aenigma apropal averia-gwf bajaderka bebas-neue beteckna cabinsketch cherrybomb comfortaa compagnon
    dosis dustin engadget essays1743 eurofurence f500 gemunu-libre georgewilliams gnutypewriter jura
    le-murmure league-spartan lemonada levien-museum linex millimetre national-park ocr-a ocr-b okolaks
    opendin play quicksand radisnoir roadgeek routed-gothic solide-mirage staypuft summersby ubuntu-title
    yanone-kaffeesatz
    # Script, handwriting, comic and blackletter
    blankenburg breip bwht comic-neue dancingscript dkg-handwriting ecolier-court femkeklaver gamaliel
    gotico-antiqua havana humor-sans isabella joscelyn kaushanscript kristi leckerli-one levien-typoscript
    lobster lobstertwo rufscript sjfonts tlwg-purisa-ttf tomsontalks
    # Pixel and segment displays
    3270 amiga dotgothic16 dseg glasstty sixtyfour
    # Chinese, Japanese and Korean
    arphic-gkai00mp arphic-ukai cwtex-fs cwtex-heib cwtex-yen kouzan-mouhitsu aoyagi-kouzan-t lxgw-wenkai
    mplus nanum nanum-extra noto-cjk noto-cjk-extra rampart reggae rocknroll seto smiley-sans woowa-bm
    wqy-microhei wqy-zenhei yusei-magic
    # Arabic, Hebrew, the Indic scripts and Thai
    arabeyes arundina beng-extra deva-extra farsiweb gubbi gujr-extra hosny-amiri lohit-beng-bengali
    lohit-deva lohit-gujr lohit-guru lohit-knda lohit-mlym lohit-orya lohit-taml lohit-telu nafees nakula
    navilu noto-core sarai sil-ezra sil-scheherazade smc thai-tlwg-ttf
    # Icons, which are drawn as things that are not text
    elusive-icons font-awesome materialdesignicons-webfont symbola
)

# culmus holds Hebrew fonts, and Pillow needs FriBiDi to shape text.
apt-get install --yes --no-install-recommends "${names[@]/#/fonts-}" culmus libfribidi0

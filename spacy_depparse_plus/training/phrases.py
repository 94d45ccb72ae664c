"""The set phrases and abbreviations with which `pages.py` fills its documents."""

from typing import NamedTuple


class Phrases(NamedTuple):
    """Each is a list, separated by `|`. In a phrase, `{}` stands for a name.

    titles, references, modifiers: abbreviations before a name, a number and any word
    after_names, enders: abbreviations after a name, and at the end of a list
    tags: what follows a speech, and `leads` what comes before it
    quotes: opening and closing
    """

    greetings: str
    closings: str
    months: str
    sections: str
    tags: str
    leads: str
    quotes: str
    titles: str
    references: str
    modifiers: str
    after_names: str
    enders: str


PHRASES = {
    "de": Phrases(
        greetings="Sehr geehrte Frau {},|Sehr geehrter Herr {},|Sehr geehrte Damen und Herren,"
        "|Hallo {},|Liebe {},|Lieber {},|Guten Tag,|Hallo zusammen,|Hi {}!|Liebes Team,",
        closings="Mit freundlichen Grüßen|Viele Grüße|Liebe Grüße,|Beste Grüße|LG|MfG|Bis bald",
        months="Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember",
        sections="§|Artikel|Kapitel|Teil|Schritt|Anlage",
        tags=", sagte {}.|, fragte sie.|, rief er laut.| sagte er.|, meinte die Frau.| fragte {}.",
        leads="{} sagte: |Sie antwortete: |Er fragte leise: |Dort steht: |Der Sprecher betonte: ",
        quotes='„“|„“|»«|""|""|«»|“”|‚‘',
        titles="Dr.|Prof.|Prof. Dr.|St.|Hr.|Fr.|Dipl.-Ing.|Hl.|Fa.|Gebr.|Dr. med.|Mr.|Mrs.",
        references="Abs.|Nr.|Art.|S.|Abb.|Tab.|Kap.|Bd.|Ziff.|Rn.|Tel.|Az.|Anm.|ca.|max.|mind."
        "|gem. §|vgl. §|i. S. d. §|Aufl.|Jg.|Anl.|Pos.",
        modifiers="z. B.|z.B.|bzw.|d. h.|u. a.|ggf.|evtl.|inkl.|exkl.|zzgl.|sog.|vgl.|lt.|bzgl."
        "|insb.|einschl.|ehem.|v. a.|bspw.|gem.|dt.|engl.|Mio.|Mrd.|Std.|z. T.",
        after_names="e. V.|Str.|jun.|et al.|u. Co.",
        enders="usw.|etc.|o. Ä.|u. v. m.|u. a.",
    ),
    "tr": Phrases(
        greetings="Sayın {},|Merhaba {},|Merhaba,|Sevgili {},|Sayın yetkili,|Selam!|İyi günler,",
        closings="Saygılarımla|Saygılarımla,|Sevgiler|İyi çalışmalar|Teşekkürler,|Selamlar",
        months="Ocak|Şubat|Mart|Nisan|Mayıs|Haziran|Temmuz|Ağustos|Eylül|Ekim|Kasım|Aralık",
        sections="Madde|MADDE|Bölüm|Adım|Ek",
        tags=" dedi.| dedi {}.| diye sordu.| diye ekledi {}.| diyerek çıktı.|, dedi o.| demişti.",
        leads="{} şöyle dedi: |Adam sordu: |{} ekledi: |Şunu yazmış: ",
        quotes='“”|“”|""|""|«»|‘’',
        titles="Dr.|Prof.|Doç. Dr.|Av.|Sn.|Hz.|Yrd. Doç.|Op. Dr.|Uzm.|Alb.|Müh.|III.|IV.|I.|XIV.",
        references="s.|No.|no.|md.|Tel.|bkz. s.|M.S.|MÖ.|c.|sf.|Md.|yak.",
        modifiers="örn.|bkz.|Bkz.|İng.|yy.|dk.|Fr.|krş.|T.C.",
        after_names="Mah.|Cad.|Sok.|Apt.|Bul.|A.Ş.|Ltd. Şti.|Üniv.|vd.|Yay.",
        enders="vb.|vs.|vd.|v.b.",
    ),
}

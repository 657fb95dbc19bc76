"""The ordinary words around a secret's name: those that lead to its value, and those that show that none follows."""

from vaultmem.text.secrets.folding import word_set

IS = word_set("""it's its that's is was are were iz si be becomes became remains reads ist lautet war sind lauten luidt
    zijn est c'est était sont es era son é eh são это jest je är er
""")
TO = word_set("to into from auf zu in naar en pour par a por para pra на")
CHANGED = word_set("""change changed chnaged changing set reset update updated switched swapped made geändert ändern
    gesetzt zurückgesetzt veranderd gewijzigd aangepast changé modifié cambié cambiado cambió mudei mudou alterei
    troquei cambiato cambiata impostato поменял поменяла сменил сменила изменил изменила
""")
# These open a phrase that says which secret is meant: the password for the guest wifi.
WHICH = word_set("""wifi wlan by my the for fo fr 4 to of on at in from i we that which he she they you für fürs vom von
    zum zur bei beim am im des der meiner meines voor van op bij pour de du d sur del para en da do dos di della dell
    per от для к на из til till
""")
# These may stand between a name and its value without changing what is said.
FILLERS = word_set("""today yesterday number numbers num no nr nummer numero номер code phrase key now still currently
    just simply actually always again also probably literally has have had been got should will must would btw new s it
    um uh like jetzt nun immer noch wurde nu maintenant désormais toujours ahora agora ora adesso теперь мой bancaire
    bancario bancaria please here below these as follows following
""")
OWNERS = word_set("""my our his her their mein meine meins unser unsere mijn m'n ons onze mon ma notre mi nuestra
    nuestro minha meu nossa mia mio nostra мой моя наш moje mitt min
""")
ARTICLES = word_set("the your ur das der die dein de het je le la votre el tu o a il ваш")
NETWORKS = word_set("wifi fi wlan wpa router hotspot вайфая вайфай")
USERS = word_set("user username login benutzer benutzername gebruikersnaam utilisateur usuario utente логин")
ACCOUNTS = (
    NETWORKS
    | USERS
    | word_set("""email mail gmail admin root guest bank banking netflix laptop
    computer account
""")
)
LOCKS = word_set("""door doors gate safe alarm shed garage locker lock padlock lockbox keybox keysafe keypad key entry
    entrance access unlock building house home flat apartment office room gym bike suitcase luggage vault security
    secret disarm buzzer intercom mailbox storage cabin hotel airbnb phone iphone ipad voicemail sim atm card bank
    barrier tür haustür tor tresor schloss zahlenschloss fahrradschloss alarmanlage garagen zugangs spind
    schlüsselkasten sicherheits zahlen entsperr deur voordeur poort hek kluis slot fietsslot toegangs sleutelkluis
    cijfer beveiligings porte portail coffre alarme cadenas immeuble entrée accès digi carte sécurité puerta portal
    fuerte alarma candado acceso garaje seguridad porta portão cofre cadeado acesso segurança portone cancello
    cassaforte allarme lucchetto accesso sicurezza двери домофона сейфа сигнализации замка подъезда калитки ворот
    доступа drzwi dør dörr
""")
# Where these are near, a code or a number is of the public sort.
PUBLIC = word_set("""error errors exit status http response return returns returned fault zip postal post area country
    dialling promo discount coupon voucher order tracking invoice booking ticket product part sku serial model course
    billing cost project colour color source qr bar isbn issn doi imei aws gpio arduino address reference ref receipt
    transaction shipment parcel package bestellnummer bestellung commande pedido erreur fehler timestamp hash commit
    issue build case employee student customer member membership library loyalty
""")
# A name and one of these make a compound, which is not the secret: password manager.
COMPOUNDS = word_set("""grant manager managers field fields policy policies reset resets hash hashes hashing length
    input form prompt rule rules strength hint file page screen change changes protection validation validator recovery
    expiry expiration rotation requirement requirements generator store storage app vault box column type auth
    authentication login entry check checker sharing security complexity history flow link email endpoint error problem
    problems issue issues help tips support management protected format encoder encryption algorithm cost salt label
    example rate count limit size timeout attempts fee photo renewal office benefits review coverage base style quality
    version balance total twice anywhere sticker card again anymore yet please later setup settings
""")
# Words that hold a sentence together. A run of words with one of them is prose.
GRAMMAR = word_set("""a an the this that these those it its it's i i'm you we they he she me us them my your our his her
    their is are was were be been being am do does did don't doesn't isn't can can't cannot could will won't would
    should must may might has have had not no never none nothing something anything everything one some any all each
    both either in on at to of for from with without by as about into under over behind inside near between within per
    via like than then there here what what's whatever which who whose where when why how if so too very really quite
    pretty rather way much more most less only also just still now always often usually already and or but because
    up down out off nobody's nobody somewhere nowhere kinda super such other another
    der die das den dem ein eine einen im am auf zu nicht kein sehr ganz und oder aber ich du wir sie es ist mit bei
    für von was wie wo hier dort mein meine schon noch nur viel leider wieder auch habe hat sind
    de het een op niet geen erg heel te en ik je mijn van voor met wat dit dat nog ook weer heb zijn
    le la les un une dans sur pas trop très et ou mais mon ma ce ça quel celui du des sous est que qui pour avec
    el los las una muy demasiado y pero mi lo cuál qué esta este eso para por con del
    o os um uma muito na em meu minha qual com não da
    il gli troppo molto nel nella sul non mia mio di che
    не в у и но очень слишком это мой какой где от для на
""")
# What is said of a secret, and the names of types and parameters that stand in its place in code.
DESCRIPTIONS = word_set("""instead today yesterday tomorrow overdue wrong right correct incorrect valid invalid weak
    strong weaker stronger long short longer shorter secure insecure unsafe safe good bad fine ok okay great terrible
    awful horrible rubbish crap shit stupid dumb silly easy hard simple complex difficult tricky impossible random
    unique same different similar identical old new ancient empty blank missing gone lost unknown known secret private
    public personal confidential sensitive optional mandatory necessary unnecessary compulsory important essential
    crucial critical key enough sufficient visible invisible hidden shown given taken written stolen broken forgotten
    chosen sent set unset reset kept held put read found built made left told said done used due ready present absent
    available unavailable active inactive temporary permanent current stale obsolete default standard common case plain
    plaintext cleartext clear text numeric alphanumeric lowercase uppercase everywhere elsewhere online offline mine
    yours ours theirs hers above below better worse best worst perfect useless annoying confusing embarrassing boring
    working failing expiring changing leaking showing coming pending getting going guessable memorable unbreakable
    uncrackable vulnerable acceptable readable configurable ridiculous obvious faulty junk garbage trash toast dead
    history works fails expires sucks needs needed string str int integer number bool boolean bytes char varchar true
    false null nil undefined yes n/a na tbd todo value object any self env input required test prompt ask enter click
    see use type log sign get match meet make keep continue access comply unlock regain avoid prevent stop fix include
    stay username user name email login token description falsch richtig sicher unsicher schwach stark kurz lang
    abgelaufen geheim leer weg neu alt ungültig gültig erforderlich gespeichert geändert vergessen gesperrt einfach
    kompliziert gut schlecht korrekt fout goed juist onjuist veilig onveilig zwak sterk kort verlopen leeg kwijt nieuw
    oud verplicht gewijzigd veranderd opgeslagen verkeerd ongeldig geblokkeerd faux bon mauvais faible fort court expiré
    vide obligatoire requis invalide perdu oublié sûr sécurisé facile bloqué chiffré haché crypté compromis
    verschlüsselt gehasht versleuteld cifrada encriptada guardada caducada expirada criptografada salva salvata
    enregistré stocké changé erroné incorrecta incorrecto correcta segura insegura débil fuerte corta larga obligatoria
    secreta fácil difícil nueva inválida necesaria importante diferente errada fraca forte curta longa obrigatória
    incorreta correta sbagliata errata corretta debole sicura scaduta corta lunga obbligatoria segreta неверный
    неправильный слабый сложный простой надёжный истёк устарел обязателен забыт изменён
""")
# What one signs in with, or keeps passwords in.
SERVICES = word_set("""google github gitlab apple microsoft facebook twitter okta sso oauth oauth2 saml ldap oidc 2fa
    mfa auth0 bitwarden 1password lastpass keepass keepassxc dashlane keychain bcrypt scrypt argon2 argon2id pbkdf2 md5
    sha1 sha256 sha512 base64 utf8 wpa2 wpa3 logout signup register registration out up phone otp passkey
""")
# These may follow a value that ends its clause.
AFTERWARDS = word_set("""and but so if because btw lol now with without all no for in on at please pls thanks ok okay
    though since until which i we don't dont do can keep remember save then again by from yesterday today last this
    as like not just und aber geändert gesetzt bitte en maar veranderd gewijzigd et mais y pero e mas ma и но
""")
UNITS = word_set("""digit digits character characters chars letters words bit bits byte bytes times lines line loc years
    days hours minutes seconds ms px mm cm km g kg mb gb eur euro euros usd dollars pounds points users people items
    grams kilos metres meters miles feet inches litres liters
    tests files long stellen zeichen cijfers chiffres dígitos
""")
# The locks whose code is never source code or a rule book, as "security code" and "building code" may be.
SURE_LOCKS = LOCKS - word_set("""key building house home office room security phone iphone ipad card bank storage vault
    secret lock hotel
""")
# With one of these, a pin is a thing or a pinned version.
OTHER_PINS = word_set("""bowling rolling safety hair bobby drawing push map enamel lapel hinge cotter firing dowel
    pinterest board gpio arduino connector header address postal delivery version dependency dependencies
""")
# A number or a scrambled word after one of these says which thing is meant: "on Windows11", "room 1204".
NAMES_A_THING = word_set("""a an the my our your his her their this for on in at of by since until before after about
    with via per than over under around room flat apartment port flight line page pr rfc see call called ext extension
    pay paid took stole withdrew spent charged lost owe cost costs weighs
    für bei seit voor op pour sur depuis para desde для
""")
LEADS_TO_A_VALUE = IS | word_set("to now not t longer be been use using used and or but then : , ( - → > /")
# After one of these, a name is still the head of its phrase, as it is not in "password manager".
_VERBS_AFTER_A_NAME = word_set("isn wasn aren ain used went everywhere stays stayed remained")
_GOES_ON = IS | WHICH | FILLERS | GRAMMAR | AFTERWARDS | CHANGED | _VERBS_AFTER_A_NAME
FOLLOWS_A_NAME = (_GOES_ON - COMPOUNDS) | {"again", "anymore"}
# A title with one of these is about secrets, and holds none.
_QUALITIES = word_set("forgot forgotten weak strong secure good bad common default hashed vs verifiable anonymous")
TOPICS = (COMPOUNDS - {"card", "office", "app", "recovery"}) | _QUALITIES
ENDS_A_TITLE = word_set("and list lists etc old new backup copy 本 列表 大全 一覧 work home personal und et y и")
# In a list of passwords, these entries hold none.
PLAIN_FIELDS = word_set("""tags tag aliases alias title type status category categories created updated modified date
    scope private cssclasses author source url website user username
""")
MEASURES = word_set("weighs weighed costs cost measures holds lasts sells sold")
NO_PLURALS = (
    GRAMMAR
    | AFTERWARDS
    | FILLERS
    | word_set("""works opens unlocks gets lets does stays remains expires
    nowadays sometimes afterwards anyways cheers upstairs downstairs
""")
)

# Cues, headings and grammar of English reports. It has no labels: extend it with your own.
# Where cues overlap, the one that starts first wins, then the longest.

negation:
  before:
    - no
    - not
    - never
    - neither
    - nor is|are|was|were|do|does|any
    - without|w/o|wo|sans
    - w/out
    # Many findings are spelled alike in other languages: "kein Pneumothorax", "pas de fracture".
    - kein|keine|keinen|keiner|keinem|keines|ohne|geen|zonder|ingen|inga|utan|uden
    - aucun|aucune|sin|ningún|ninguna|não|nenhum|nenhuma|senza|nessun|nessuna
    - pas de|d
    - absence|ausencia|ausência de|d
    - assenza di
    - sem sinais|evidência|evidências  # SEM alone is a heart murmur
    - no|without|w/o *? *? evidence|sign|signs|indication|suggestion|findings of|for
    - no evidence|e/o|sign|signs
    - no|without|w/o *? *? visualization|appearance|recurrence|reaccumulation|development of
    - no longer
    - no *? *? change or
    - no longer|more any? evidence|sign|signs of
    - not|never see|identify|detect|appreciate|show|demonstrate|reveal
    - cannot *? see|identify|detect|appreciate|confirm|find|discern|demonstrate|visualize|visualise
    - unable to *? see|identify|detect|appreciate|find|discern|demonstrate|visualize|visualise
    - fail|fails|failed to show|demonstrate|reveal|identify|confirm
    - free|clear|devoid of
    - absence|lack of
    - absent
    - zero
    - negative|neg|unremarkable for
    - negative|neg family? history|hx of|for
    - family history|hx is|was? negative|neg|unremarkable|noncontributory for
    - -ve for
    - neg|neo
    - -ve
    - nothing|none to suggest|indicate
    - none of
    - none|neither of the following
    - following *? is|are|were absent
    - following *? is|are|were not seen|present|identified|demonstrated
    - nil
    - denies|denied
    - rules|ruled out
    - excludes
    - argues|argue against
    - rather than
    - instead of
    - mimic*|simulat*
    - disregard|ignore|delete
    - inconsistent|incompatible with
    - nothing|none remains|persists of the?
    - nothing|none is left of the?
    - pertinent|relevant? negatives
    - ø|∅
    - ( - )
    - "[ ]"
    - ☐
  after:
    - none
    - absent
    - lacking
    - negative|neg
    - not persist|recur|recurred|reaccumulated|exist|there|develop|developed
    - not appear|seem to be present
    - not a feature|finding
    - nil
    - n/a
    - ( - )
    - "[ ]"
    - ☐
    - -ve
    - ": false|nad"
    - = false|no|n|0
    - absent|lacking|missing from|in|within
    - nowhere *? *? seen|found|identified|evident|visible|apparent|demonstrated|detected
    - is|are|was|were not *? suspected|suggested
    - ": n|0"
    - is|was|be|represents|represented|to *? *? bone island
    - is|was|be|represents|represented|to *? *? *? button|braid|artifact|artefact
    - not in evidence
    - is|are|was|were denied
    - not|cannot *? made out
    - no longer *? made out
    - no longer in evidence
    - not thought|felt|believed|considered to be present|there|real
    - not|cannot *? *? discerned|perceived|recognized|recognised|revealed|displayed|documented|obvious
    - no longer *? discerned|perceived|recognized|recognised|displayed|obvious|distinguished|delineated
    - not|cannot *? *? substantiated|corroborated|supported|reidentified|verified|upheld|borne
    - not|cannot *? *? re identified|demonstrated
    - be disregarded|ignored|deleted
    - not|cannot *? *? seen|identified|visualized|visualised|visible|evident|present
    - not|cannot *? *? demonstrated|appreciated|detected|apparent|noted|shown|found
    - not|cannot *? *? observed|confirmed|redemonstrated|suspected|discernible|appreciable|reproduced
    - not|cannot *? *? detectable|identifiable|perceptible|demonstrable|depicted|suggested
    - no longer *? *? seen|identified|visualized|visualised|visible|evident|present
    - no longer *? demonstrated|appreciated|detected|apparent|noted|shown|found
    - no longer *? observed|confirmed|redemonstrated|suspected|discernible|appreciable|reproduced
    - no longer *? detectable|identifiable|perceptible|demonstrable|depicted
    - no longer in place|position|situ
    - no longer exists|persists|remains
    - ruled out
    - excluded|refuted|disproved|disproven
    - reported|described|dictated|mentioned in error
    - is|are|was|were an? *? error|incorrect|erroneous|wrong|mistake|overcall
    - is|are|was|were|be|represents|represent|represented *? *? artifact*|artefact*
    - is|are|was|were|be|represents|represent|represented *? *? *? skinfold
    - is|are|was|were|be|represents|represent|represented *? *? *? *? skin|nipple fold*|shadow*

resolution:
  before:
    - resolved
    - cleared
    - resolution
    - resolution|clearing|clearance|disappearance|resorption|evacuation|resection|excision of the?
    - reabsorption|absorption|eradication|cure of the?
    - complete|full|total interval? regression|involution|healing|drainage|reexpansion of the?
    - complete|full|total interval? re expansion|aeration|inflation of the?
    - recovery|recovered from the?
    - cured of
  after:
    - resolved
    - cleared
    - has|have|had since|now? completely|fully|entirely? resolved|cleared
    - disappeared|resorbed|reabsorbed|subsided|vanished|gone
    - resolution
    - resected|excised|evacuated
    - been *? drained
    - completely|fully|entirely|totally drained|regressed|involuted|absorbed|reexpanded|remitted
    - drained|regressed|involuted|absorbed|reexpanded|receded completely|fully|entirely|totally
    - has|have *? re expanded|inflated|aerated
    - dried|cleared up
    - cured|eradicated|abated|dissipated
    - has|have *? healed completely|fully|entirely
    - has|have *? completely|fully|entirely healed
    - is|are|has|have now|since healed
    - has|have|is|are *? sealed|reexpanded|reinflated|eliminated|obliterated
    - drained|regressed|involuted|absorbed|receded|healed in full

removal:
  before:
    - removed
    - removal|discontinuation|explantation|extraction|withdrawal of the?
    - pulled|took|taken out? his|her|their
    - pulled|took|taken out the
    - site|tract|track of the? former|previous|prior|old|removed
    - removal
  after:
    - removed
    - removal
    - been|was|were|is|are removed|extracted
    - explantation|extraction|discontinuation|retrieval|retrieved
    - withdrawn|pulled|discontinued|explanted|decannulated|dced
    - d/c d|ed
    - taken|pulled|came|come|is|are|now out
    - taken away
    - fallen|fell|slipped out

uncertainty:
  before:
    - ¿  # also a question mark that stands before a word
    - possible|possibly|poss|probable|probably|prob|likely|perhaps|maybe|presumed|presumably
    - presumptive|potential|potentially|conceivably|equivocal|questionable|questionably|doubtful
    - may|might|could
    - can represent|reflect|indicate|be
    - question|query|questioned of|for?
    - suspect|suspected|suspicion
    - suspicious|concerning|worrisome|concern|suspicion|concerns|equivocal|indeterminate for|of|that
    - suggest|suggests|suggesting|suggestive|suggestion of?
    - possibility|likelihood|chance of|that
    - favor*|favour*
    - c/f|s/o|susp|ques|prob
    - thought|felt|believed|unlikely to
    - is|are|was|were *? favored|favoured|suspected|suggested|presumed to
    - cannot|not r/o
    - suspect|whether|unclear there is|are
    - can|may|could be seen in|with
    - borderline for
    - hint|hints|semblance of
    - wonder about|if|whether
    - i|we doubt
    - alternatively
    - would *? be? consistent|compatible with
    - would *? be? in keeping with
    - with or without
    - with / without
    - + / -
    - ±
    - is|are|remains|seems also|still|certainly? possible|probable|questionable|equivocal
    - consider
    - differential|differentials|ddx|considerations|possibilities
    - differential|differentials|ddx|considerations|possibilities *? *? *? include*|is|are
    - cannot|not *? *? exclude
    - can|could not *? *? exclude
    - cannot|not *? *? rule out
    - can|could not *? *? rule out
    - difficult|hard|impossible|unable to *? exclude
    - difficult|hard|impossible|unable to *? rule out
    - not|cannot|insufficient|inadequate|limited ... to *? exclude
    - not|cannot|insufficient|inadequate|limited ... to *? rule out
    - not|cannot *? permit|allow *? *? exclusion of
    - preclud*|prevent*|limit* *? exclusion of
    - exclusion of
    - ruling out
    - no position|way|basis|means|grounds *? *? exclude|excluding
    - no position|way|basis|means|grounds *? rule|ruling out
    - cannot|not *? *? eliminate|dismiss|discount|disprove|refute
    - not *? *? *? the possibility of
    - arguably|plausibly|seemingly|supposedly|tentatively|provisionally|guess|hunch
    - not|cannot|unable *? *? *? say|state|sure|certain|confirm|guarantee that? there is|are no
    - not|cannot|unable *? *? confirm|guarantee|establish the? absence of
    - not inconsistent|incompatible with
    - rais* the? *? question|concern|suspicion|possibility of|for
    - conceivable|plausible that
    - rule out
    - r/o
    - to exclude
    - uncertain|unclear|unsure whether|if
    - not clear|certain|sure whether|if
    - uncertain|unclear|unsure whether|if there is|are
    - not clear|certain|sure whether|if there is|are
    - difficult|hard|impossible|unable to say|tell|know|determine|judge whether|if there? is|are?
    - cannot say|tell|know|determine|judge whether|if there? is|are?
    - not *? typical|classic|specific|diagnostic|definitive|conclusive|characteristic of|for
    - whether
    - either
    - correlate *? for
    - correlation for
  after:
    - "?"
    - cannot|not *? *? *? excluded|excludable
    - can|could not *? *? *? excluded
    - cannot|not *? *? *? ruled out
    - can|could not *? *? *? ruled out
    - cannot|not be? r/o
    - difficult|hard|impossible to *? exclude
    - difficult|hard|impossible to *? rule out
    - is|are|remains|remain|seems|seem|appears *? *? suspected|suggested|questioned|favored|favoured
    - is|are|remains|remain *? *? possibility|possibilities|consideration|considerations|concern
    - is|are|remains|remain|be also|still? in|within|on|among the differential
    - belong*|stay*|included|high|kept|falls|features|figures in|on|within the *? *? differential*
    - enter*|top|tops|head|heads the *? *? differential*
    - is|are|remains|seems|be *? conceivable|plausible|entertained|contemplated|debatable
    - is|are|remains|be a|an|another|one|the *? alternative|explanation|option|candidate|thought
    - difficult|hard|impossible to *? dismiss|discount|eliminate|disprove|confirm
    - not impossible|inconceivable|unlikely|implausible
    - may|might|could also|still|well? be? also? present|considered|developing|coexist|exist|there
    - should|must|can|to also? be considered|excluded
    - should|must|to be ruled out
    - may|might|could|would *? have|give|produce *? *? appearance
    - likely|probably|possibly also? present
    - is|are|remains|seems also|still|certainly? possible|probable|questionable|equivocal
    - unlikely|uncertain|indeterminate
    - less|more|most likely given|than|in|because
    - is|are|seems likely given|in|because|at|on
    - not certain|definite|proven|proved
    - doubted
    - would|could|may|might *? be a|another *? possibility|consideration|concern
    - be kept|borne in mind
    - needs|need|has|remains to be excluded|considered
    - cannot|not be? *? assessed|discounted|dismissed
    - cannot|not be? ruled in or out
    - may|might|could *? be *? obscured|hidden|masked|concealed
    - may|might|could|likely|probably|possibly *? *? *? artifact*|artefact*|projectional|spurious
    - may|might|could|likely|probably|possibly *? *? *? to *? rotation|projection|magnification

hypothesis:
  before:
    - if
    - if there is|are|remains
    - evaluate|evaluation|eval|assess|assessment|look|looking|check|screen|screening|monitor for
    - history|hx of
    - h/o
    - fh|fhx|childhood|maternal|paternal
    - family history|hx *? *? *? of|for|includes|reveals
    - family history|hx
    - in case|event of
    - in the event of
    - should a|an|any
    - watch|observe|vigilance for
    - mother|father|sister*|brother*|sibling*|parent|parents|son|daughter|aunt|uncle|cousin|twin
      *? with|had|has|have|died|developed|suffered|diagnosed|required|needed|underwent|survived
    - mother|father|sister*|brother*|sibling*|parent|parents|son|daughter|aunt|uncle|cousin|twin
      *? *? diagnosed|treated|died|suffered|suffers with|for|of|from
    - grandmother|grandfather|grandparent*|relative|relatives|wife|husband|spouse|mom|dad
      *? with|had|has|have|died|developed|suffered|diagnosed|required|needed|underwent|survived
    - grandmother|grandfather|grandparent*|relative|relatives|wife|husband|spouse|mom|dad
      *? *? diagnosed|treated|died|suffered|suffers with|for|of|from
    - risk factor|factors for
    - to prevent|avoid
    - risk of|for
    - rather|instead than|of no
    - sensitive|insensitive|sensitivity for|to|in
    - detection|detecting
    - original|initial|prior|previous|preliminary|above report *? stated|said|read|described|mentioned
    - incorrectly|erroneously|mistakenly stated|states|said|reads|read|described|reported|mentioned
  after:
    - may|might|can|could not be *? seen|visible|demonstrated|detected|apparent|evident
    - may|might|can|could be *? occult|missed
    - in his|her|their|a|the *? *? mother|father|sister*|brother*|sibling*|parent|parents|son|daughter|aunt|uncle|cousin|twin
    - in his|her|their|a|the *? *? grandmother|grandfather|grandparent*|relative|relatives|wife|husband|spouse|mom|dad
    - run|runs in the|his|her family
    - as a|an *? child|baby|infant|teenager|adolescent|boy|girl|newborn|toddler
    - in|during his|her? childhood|infancy|youth|adolescence

# These look like cues but leave the finding standing. Each takes over from an earlier cue.
neutral:
  - no|without|w/o|not *? *? *? change|changed|improvement|improved|worsening|worsened|progression
  - no|without|w/o|not *? *? increase|increased|decrease|decreased|growth|grown|reduction|difference
  - change|changes|increase|decrease|improvement|progression|growth|enlargement|reduction in
  - change|progression|worsening of|to
  - no|not *? larger|smaller|bigger|better|worse|different
  - not|never *? *? *? resolved|cleared|removed|withdrawn|disappeared|gone|resolve
  - no|without|w/o *? *? resolution|clearing|clearance
  - lack|absence of *? resolution|clearing|change|improvement
  - nearly|almost|partially|partly|mostly *? resolved|cleared|gone|withdrawn
  - largely|incompletely|slightly|somewhat resolved|cleared|withdrawn
  - partial|incomplete|some|slight|further|continued interval? resolution|clearing|clearance|withdrawal
  - near|nearly|almost complete|total? interval? resolution|clearing|clearance
  - to|until|ensure|document|confirm|assess|verify|for *? resolution|clearing|clearance
  - should|could|can|must|may|to|will be *? removed|withdrawn|pulled
  - recommend*|suggest|consider|before *? removal|withdrawal
  - withdrawn|pulled back|by|slightly|to|into|approximately|about|and|<number>
  - no|without|w/o *? *? *? alteration|deterioration|displacement|migration|expansion|regression
  - not *? *? seen|present|visible|evident|identified|apparent on|in the? prior|previous|earlier|last
  - not *? *? seen|present|visible|evident|identified|apparent previously|before|yesterday|earlier
  - not *? *? seen|visible|identified|visualized|appreciated on|in the? lateral
  - not previously|well|fully|completely|entirely|as *? seen|visualized|present|identified|evident
  - not new
  - all but resolved|cleared|gone|disappeared
  - to ensure|confirm|document|verify|check|show that
  - to ensure
  - to make sure|certain
  - until|once
  - no|not more|greater than
  - without|w/o *? contrast
  - not *? mentioned|described|reported above|before|previously|initially|originally|is|was
  - no|without|w/o *? *? resorption|reabsorption|variation|evolution|response
  - no less
  - partly|partially|slightly *? pulled|taken|come out
  - recurrence|return|reaccumulation of the? previously? resolved|cleared|drained
  - no *? *? cause|reason|explanation|etiology|source for|of the|this
  - "? yes"
  - partly|partially|incompletely|not *? drained
  - not *? *? seen|present|visible|evident|identified on|in the? comparison|old|older|outside|preceding
  - not *? *? seen|present|visible|evident|identified in <number>
  - not *? *? seen|present|visible|evident|identified on|in the? study|exam|film from|dated
  - removal|withdrawal is|was|be? not? required|needed|necessary|advised|recommended|planned|suggested
  - before|pending|awaiting|needs|requires *? *? removal
  - prior to *? *? removal
  - "[ x ]"
  - ( + )
  - ☒|☑
  - neither|none ... changed|increased|decreased|improved|worsened|grown|resolved
  - removed and replaced|reinserted
  - removal of one
  - one|two of the? two|three|four|left|right|chest|pleural|<number>
  - not only
  - or not
  - if any|anything
  - gram negative
  - no doubt|question
  - positive|pos|notable|remarkable|significant for
  - +ve
  - since|from childhood
  - not surprisingly|unexpectedly|surprising|unexpected
  - and *? clear|definite|obvious|unequivocal evidence|signs of
  # What is denied is not the finding.
  - not *? know|known|understand|explain|explained|tolerate|tolerated|account|measure|characterize
  - not *? obscure|hide|affect|alter|limit|prevent|preclude|cross|reach|touch|enhance|communicate
  - no prior|previous|old|comparison|earlier film*|stud*|exam*|imag*|radiograph*
  - no further|additional|specific? treatment|intervention|therapy|drainage|biopsy|workup|action
  - no further|additional|routine? follow up
  - not tolerate|tolerated *? removal|withdrawal

scope:
  # No cue reaches past these.
  ends:
    - but|however|although|though|yet|whereas|while|whilst|nevertheless|nonetheless|otherwise
    - except|besides|despite|notwithstanding|because|given|leaving
    - apart|aside from
    - other than
    - save for
    - with
    - w/
    - should *? read|say|state|said|stated
    - there is|are|remains|remain|has|have|persists
    - where|so|plus|o/w|save|excepting
    - in addition to
    - in|with the setting of
  joins:
    - and|&
    - as well as
  # These close a negated list; between two findings under no cue, they make both uncertain.
  alternatives:
    - or|nor|versus|vs
    - and / or
    - more|less likely than
  # A finding after these is where or when, not what the cue is about.
  asides:
    - in|within|at|around|about|along|near|from|on|over|of|behind|beneath|below|above|under the|this
    - adjacent|related|next|due|secondary to
    - accompan*|complicat*|overl*|underl*|surround*|adjoin*|abut*|involv*|affect* the|this|these
    - inside|throughout|through|across|into|by|for|to the|this
    - in|within|at|around|from|on|of|for|to his|her|its|their|these
    - explain|account for? the|this
    - component|element to the|this
    - associated|compared|comparison with
    - with its|the? distal? tip
    - after|following|since|post|s/p|beyond|surrounding
  verbs:
    - is|are|was|were|has|have|appears|appear|seems|shows|show|measures|lies|projects
  participles:
    - seen|identified|noted|present|evident|visible|visualized|demonstrated|appreciated|detected
  # These start a new statement after a comma or "and".
  affirming:
    - persist*|remain*|unchanged|stable|again|still|continued|continues|redemonstrat*|known
    - new|increas*|decreas*|improv*|worse*|develop*|enlarging|resolving|residual|similar
    - placement|insertion|placed|inserted|terminat*|ends|ending|courses|only|just
    - in *? place|position|situ
    - in the? *? stomach|svc|trachea
    - as before|previously
    - definitely|unequivocal|certainly|confirmed|proven|established|diagnostic|unmistakable|positive
    - definite
    - / small|tiny|trace|minimal|mild|moderate
  # These do too, unless an "or" closes the list.
  describing:
    - small|tiny|trace|minimal|mild|moderate|large|severe|marked|extensive|slight|minor|massive
    - mildly|moderately|markedly|severely|slightly|some|multiple|several|few|scattered|patchy
    - left|right|bilateral|bibasilar|bibasal|basilar|basal|biapical|retrocardiac|lingular
    - sm|mod|lg|l|r|lt|rt|b/l|rll|lll|rul|lul|rml
    - old|healed|chronic|calcified|linear|streaky|subsegmental
    - the|a|an
    - <number>
  # "The tip is not seen" does not negate the tube.
  other_subjects:
    - tip|tips|sideport|sidehole|course|extent|termination|portion|end
    - side port|hole
    - obscures|obscure
    - cause|etiology|aetiology|source|nature
  stand_ins:
    - small|tiny|large|larger|smaller|new|moderate|trace|subtle|minimal|nondisplaced *? one|ones
    - left|right sided? one
    - apical|basal|basilar|thin|faint|little|minute|residual|healed|old|loculated|calcified one|ones
    - the left|right persists|remains
    - but persists on|at|in
    - recurred|reaccumulated|reappeared
    - one on|at the
    - that|those on|in|at the left|right|other|lingula|apex|base
  # These name nothing new: "it has now resolved", "no displaced, acute fracture".
  fillers:
    - consistent|compatible|keeping with
    - c/w
    - from|in|since|of|on|dated|last may
    - even a? small|tiny|trace one
    - that|think|believe there is|are
    - with air bronchogram*
    - would suggest|indicate|represent
    - which|it|one|this|these|they|that|both|all|now|today|also|been|completely|entirely|currently
    - acute|focal|displaced|definite|suspicious|discrete|obvious|significant|lobar|confluent
  # The gap in a phrase never spans these.
  gap_stops:
    - but|however|although|though|while|whereas|with|without|except|there|which|no|or|lungs
  # These stand around a finding and make it uncertain.
  frames:
    - absence of ... cannot|not *? be? confirmed|established|guaranteed|assumed|proven|certain
    - cannot|not|unable|impossible *? *? say|state|claim|conclude|sure|certain ... absent|excluded
    - cannot|not|unable|impossible *? *? say|state|claim|conclude with * ... absent|excluded
    - exclusion|excluding ... not *? possible|feasible
  # Two of these can share a noun: "right but no left effusion".
  modifiers:
    - left|right|sided|bilateral|upper|middle|mid|lower|lobe|lingular|apical|basal|basilar|bibasilar
    - anterior|posterior|medial|lateral|proximal|distal|superior|inferior|rll|lll|rul|lul|rml
    - first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|st|nd|rd|th
    - small|tiny|trace|minimal|mild|moderate|large|severe|old|new|acute|chronic|healed|displaced
    - definite|certain|obvious|established|confirmed|known|persistent|stable
    - a|an|one|two|three|<number>
  # These end a heading. One that names no finding does not change how a cue reads.
  heading_ends: [":"]

context:
  # A clause with one of these states a general truth, a method or a long-past event,
  general:
    - guideline*|recommendations|criteria|fleischner
    - can|may|might|could|often|frequently|commonly *? miss|overlook|underestimate
    - may|might|can|could *? not *? detect|show|reveal|demonstrate|depict
    - limited|low|poor|reduced ability|sensitivity|accuracy|value|yield
    - not *? designed|intended|optimized|optimised|tailored to|for
    - in? patients|people|adults|individuals|smokers with|who
    - can|may|might|could *? be *? missed|overlooked|occult|invisible
    - not reliably|always|adequately detect|show|reveal|demonstrate|depict
    - rads|category ... means|denotes|defined
    - in general
    - remote ... in <number>
    - risks ... include*|including|discussed|explained
    - had|suffered|sustained|treated|hospitalized|hospitalised ... years|decades ago|earlier
    - had|suffered|sustained|treated|hospitalized|hospitalised ... at the? age
    - had|suffered|sustained|treated|hospitalized|hospitalised ... in the *? past
  # unless one of these stands next to the finding. They also undo a label's `unless`.
  specific:
    - the|this|these|stable|unchanged|known|existing|indwelling|tip
    - retract*|advanc*|reposition*|remov*|withdraw*|pull*|adjust*|exchang*|replac*|position*
  # Nor is a clause general if it reports what was seen.
  observed:
    - present|noted|identified|redemonstrated|measuring|measures|terminat*
    - is|are seen
    - in *? place|position|situ
  # A finding followed by one of these only names something else: "stroke protocol".
  compounds:
    - screening|screen|protocol|program*|clinic|pathway|guideline*|registry|service|team|nurse
    - risk|prevention|prophylaxis|precaution*|vaccin*|questionnaire|workup|survey|series
  # An organ past one of these is a landmark or an effect, not the finding's place.
  beside:
    - adjacent|next|close|due|secondary|related|lateral|medial|superior|inferior|anterior|posterior to
    - near|above|below|behind|beneath|beside|under|over|across|along|toward*|around|level
    - overl*|project*|abut*|obscur*|silhouett*|displac*|deviat*|compress|compresses|compressing
    - after|following|since|post|despite|given|than|known|history|metasta*
    - transfix*|fixed|fixing|fixat*|stabili*|span*|bridg*|travers*|secur*|repair*|treated
  # These go on about the same subject: "the kidney is small and contains a mass".
  links:
    - with|which|contain*|harbor*|harbour*|shows|demonstrates|has

# A label with `organs` is not found in a clause, or under a heading, that names another organ.
organs:
  lungs:
    - lung|lungs|pulmonary|lingula*|midlung|bronch*|peribronch*|airspace|alveol*|hilar|perihilar
    - upper|middle|lower lobe|lobes|zone|zones
    - rll|lll|rul|lul|rml|basilar|bibasilar|bibasal|retrocardiac|subpleural|suprahilar|infrahilar
    - atelect*|pneumoni*
  pleura:
    - pleura*|subpulmonic|costophrenic|hemithora*
  pericardium:
    - pericardi*
    - around|surround* the heart
  vessels:
    - pulmonary|bronchial? artery|arteries|vein|veins|trunk
    - cava|ivc|svc|lumen
  head:
    - sinus|sinuses|mastoid*|maxillary|ethmoid*|sphenoid*|brain|cerebr*|cerebell*|intracranial
    - orbit*|lens|cornea*|pituitary|scalp|parotid
    - frontal|parietal|temporal|occipital lobe|lobes
  neck:
    - thyroid|parathyroid|neck|laryn*|pharyn*|tonsil*
  breast:
    - breast|breasts|axilla|axillae
  liver:
    - liver|hepatic|gallbladder|biliary
    - gall bladder
  kidneys:
    - kidney|kidneys|renal|ureter*|bladder|calyx|calyces|calices
    - collecting system*
  adrenals:
    - adrenal*
  abdomen:
    - abdomen|abdominal|spleen|splenic|pancrea*|mesenter*|periton*|retroperiton*|oment*
  gut:
    - stomach|gastric|bowel|colon|colonic|rectum|duoden*|esophag*|oesophag*|appendix
  pelvis:
    - pelvis|pelvic|uterus|uterine|ovary|ovaries|ovarian|adnexa*|prostate|testis|testicle*
  skin:
    - skin|cutaneous|subcutaneous
  joints:
    - joint|joints|shoulder|knee|elbow|hip|ankle|wrist|glenohumeral|suprapatellar
  bones:
    - bone|bones|bony|osseous|rib|ribs|clavic*|scapula*|stern*|spine|vertebra*|humer*|femur|skull
    - compression|healed|healing|comminuted
  hardware:
    - wire|wires|rod|rods|screw|screws|suture*
    - sternal|sternotomy|spinal *? wire|wires|rod|rods|suture*
    - lead|leads|electrode*|catheter*|tubing|stent|stents|strut*|hardware|prosthesis|implant|shunt
    - cerclage*|filter|pacemaker|pacer|cannula|guidewire|clip|clips

# A word of eight letters or more in a label's phrases survives one typo, unless it gives these.
not_misspelt: [simulator, simulators, prostrate, infraction, peroneal, perineal, complement,
  compliment, conversation, conservation]

escapes: [rtf, hl7]

# Headings and `lines` come from core/parser/english.yaml, so that models read reports alike.

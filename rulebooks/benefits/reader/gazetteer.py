"""Each state's name, then its larger cities. A name that large cities share is left out."""

_PLACES = """
AK alaska, anchorage, fairbanks, juneau, wasilla
AL alabama, birmingham, montgomery, huntsville, tuscaloosa, mobile, dothan
AR arkansas, little rock, fort smith, jonesboro, pine bluff, springdale
AZ arizona, phoenix, tucson, mesa, tempe, scottsdale, flagstaff, yuma, chandler
CA california, los angeles, san diego, san francisco, san jose, sacramento, fresno, oakland
CA calif, cali, socal, norcal, long beach, bakersfield, anaheim, stockton, riverside, modesto
CA san bernardino, santa ana, bay area, oxnard, irvine
CO colorado, denver, colorado springs, boulder, pueblo, fort collins, greeley
CT connecticut, hartford, new haven, bridgeport, stamford, waterbury
DC district of columbia, washington dc
DE delaware, dover
FL florida, fla, miami, orlando, tampa, jacksonville, tallahassee, st petersburg, hialeah
FL fort lauderdale, pensacola, gainesville, ocala, fort myers, sarasota
GA georgia, atlanta, savannah, macon, marietta, valdosta
HI hawaii, honolulu, hilo, oahu, maui, kauai
IA iowa, des moines, cedar rapids, davenport, sioux city, iowa city, dubuque
ID idaho, boise, nampa, idaho falls, pocatello, twin falls
IL illinois, chicago, peoria, rockford, joliet, naperville, champaign
IN indiana, indianapolis, indy, fort wayne, evansville, south bend, muncie, terre haute
KS kansas, wichita, topeka, overland park, olathe
KY kentucky, louisville, lexington, bowling green, owensboro, paducah
LA louisiana, new orleans, baton rouge, shreveport, lake charles
MA massachusetts, boston, worcester, lowell, brockton, new bedford
MD maryland, baltimore, annapolis, silver spring, hagerstown
ME maine, bangor, lewiston
MI michigan, detroit, grand rapids, lansing, flint, ann arbor, kalamazoo, dearborn, saginaw
MN minnesota, minneapolis, st paul, saint paul, duluth, twin cities, st cloud
MO missouri, st louis, saint louis, kansas city, joplin
MS mississippi, gulfport, biloxi, hattiesburg, tupelo
MT montana, billings, missoula, bozeman, great falls
NC north carolina, charlotte, raleigh, durham, greensboro, winston-salem, asheville
ND north dakota, fargo, bismarck, grand forks, minot
NE nebraska, omaha, lincoln, grand island
NH new hampshire, nashua, manchester
NJ new jersey, jersey, newark, jersey city, paterson, trenton, camden, atlantic city
NM new mexico, albuquerque, santa fe, las cruces
NV nevada, las vegas, vegas, reno, henderson, carson city
NY new york, nyc, brooklyn, bronx, queens, manhattan, staten island, long island, harlem
NY buffalo, rochester, syracuse, albany, yonkers, utica
OH ohio, columbus, cleveland, cincinnati, toledo, akron, dayton, youngstown
OK oklahoma, oklahoma city, okc, tulsa, lawton
OR oregon, portland, eugene, salem, medford
PA pennsylvania, philadelphia, philly, pittsburgh, allentown, erie, scranton, harrisburg
RI rhode island, providence, pawtucket, warwick
SC south carolina, myrtle beach, spartanburg
SD south dakota, sioux falls, rapid city
TN tennessee, tenn, nashville, memphis, knoxville, chattanooga, clarksville
TX texas, houston, dallas, san antonio, austin, fort worth, el paso, corpus christi, laredo
TX lubbock, amarillo, waco, mcallen, brownsville, plano
UT utah, salt lake, provo, ogden
VA virginia, richmond, virginia beach, norfolk, roanoke, newport news, chesapeake
VT vermont, burlington, montpelier, rutland
WA washington, seattle, spokane, tacoma, yakima, olympia
WI wisconsin, milwaukee, madison, green bay, kenosha, racine, eau claire
WV west virginia, morgantown, wheeling
WY wyoming, cheyenne, casper, laramie
"""

STATE_OF = {
    place: line[:2] for line in _PLACES.strip().splitlines() for place in line[3:].split(", ")
}
# Read backwards, so that the first place listed for a state is the one kept.
NAME_OF = {state: place for place, state in reversed(STATE_OF.items())}
